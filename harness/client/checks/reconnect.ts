// These stories never look at what is handed over: what a break loses or repeats is the business of `resume`.
import { ALLOWED } from "../../runner/allowances.ts";
import { Violation } from "../../runner/outcomes.ts";
import { plural } from "../../text/words.ts";
import { body, type Reply } from "../sidecar/replies.ts";
import {
  awaitNewStream,
  awaitTry,
  BREAK_NAMES,
  breakStream,
  failNextTry,
  refuseConnections,
  restart,
  SERVER_ERRORS,
} from "../steps/breaks.ts";
import { send } from "../steps/events.ts";
import { progress } from "../steps/payloads.ts";
import type { Session } from "../steps/session.ts";
import { type Check, COMING_BACK, casesFor, fromStart, RARE_HEARTBEAT_MS, STREAM } from "./check.ts";

const HASTY_MS = 15;
const HASTY_TRIES = 20;
const EMPTY_STREAM = body(200, "text/event-stream", "", "200, and ends the stream at once");

/** How many failures in a row a client has to outlive, and how many are enough once it waits long after each. */
const MANY_FAILURES = 12;
const FEW_FAILURES = 4;
const LONG_WAIT_MS = 2500;
const SLOW_OUTAGE_MS = 35_000;

/** Makes the client fail again and again. `fail` returns once it has come back for more. */
async function failOften(s: Session, fail: (count: number) => Promise<void>): Promise<void> {
  const sinceFirst = s.time.stopwatch();
  for (let count = 1, isEnough = false; !isEnough; count++) {
    const elapsed = s.steadyStopwatch();
    await fail(count);
    const hasWaitedLong = count >= FEW_FAILURES && elapsed() > LONG_WAIT_MS;
    isEnough = s.options.slow ? sinceFirst() > SLOW_OUTAGE_MS : count >= MANY_FAILURES || hasWaitedLong;
  }
}

async function expectWaits(s: Session, reply: Reply): Promise<void> {
  const { requests } = s.sidecar.intercept("stream", reply);
  const hasty = () => requests.slice(1).filter(({ atMs }, index) => atMs - (requests[index]?.atMs ?? 0) < HASTY_MS);
  s.sidecar.events.break("end");
  await awaitTry(s, BREAK_NAMES.end, () => requests.length);
  // On a busy machine a client that does not wait is slower too, so the watch goes on while the tries come fast.
  await s.settle(300, 4000, () => hasty().length >= HASTY_TRIES);
  if (hasty().length < HASTY_TRIES) return;
  throw new Violation(
    `The client tried ${requests.length} times, ${hasty().length} of them within ${HASTY_MS} ms of the try before.`,
  );
}

export const RECONNECT_CHECKS: Check[] = [
  {
    id: "reconnect.ended",
    about: STREAM,
    heartbeatMs: RARE_HEARTBEAT_MS,
    cases: { "a proper end": (s) => breakStream(s, "end") },
  },
  {
    id: "reconnect.reset",
    about: STREAM,
    heartbeatMs: RARE_HEARTBEAT_MS,
    cases: casesFor({ "a reset": "reset", "an unfinished body": "drop" } as const, (s, how) => breakStream(s, how)),
  },
  {
    id: "reconnect.refused",
    about: STREAM,
    cases: {
      "the first try": fromStart((s) =>
        awaitNewStream(s, "its first connection was refused", () => refuseConnections(s, () => s.follow())),
      ),
      "a later try": {
        reliesOn: COMING_BACK,
        story: (s) => awaitNewStream(s, "a connection was refused", () => refuseConnections(s)),
      },
    },
  },
  {
    id: "reconnect.server-error",
    about: STREAM,
    reliesOn: ["reconnect.ended"],
    cases: {
      "the first try": fromStart((s) => failNextTry(s, SERVER_ERRORS[503], () => s.follow())),
      ...casesFor<Reply>(
        { "a 500": SERVER_ERRORS[500], "a 502 with HTML": SERVER_ERRORS["502 with HTML"] },
        (s, reply) => failNextTry(s, reply),
      ),
    },
  },
  {
    id: "reconnect.persists",
    about: STREAM,
    reliesOn: [...COMING_BACK, "reconnect.server-error"],
    apart: true,
    cases: {
      async "an outage"(s) {
        const { requests } = s.sidecar.intercept("stream", SERVER_ERRORS[503]);
        s.sidecar.events.break("end");
        await awaitTry(s, BREAK_NAMES.end, () => requests.length);
        await failOften(s, (count) => awaitTry(s, `failed try number ${count}`, () => requests.length > count));
      },
      "many breaks": (s) =>
        failOften(s, async (count) => {
          await awaitNewStream(s, `break number ${count}`, () => s.sidecar.events.break("drop"));
          send(s, progress(s));
        }),
    },
  },
  {
    id: "reconnect.waits",
    about: STREAM,
    reliesOn: ["reconnect.ended", "sync.away"],
    apart: true,
    cases: casesFor<Reply>(
      { "after an error": SERVER_ERRORS[503], "after an empty stream": EMPTY_STREAM },
      expectWaits,
    ),
  },
  {
    id: "reconnect.silent",
    about: STREAM,
    // A page's EventSource cannot see heartbeats.
    needs: "library",
    heartbeatMs: 200,
    cases: {
      async "a silent stream"(s) {
        const { events } = s.sidecar;
        const [before, silent] = [events.opened, [...events.streams]];
        s.timeline.note("sidecar", "falls silent");
        events.mute();
        await s.within(ALLOWED.prompt, () => events.opened > before);
        await awaitTry(s, "it had fallen silent", () => events.opened > before);
        await s.until(
          () => !silent.some((stream) => events.streams.has(stream)),
          "The client left the silent stream open.",
        );
      },
    },
  },
  {
    id: "reconnect.one-stream",
    about: STREAM,
    reliesOn: [...COMING_BACK, "sync.away", "sync.restart", "resume.restart"],
    cases: {
      async "breaks and a restart"(s) {
        await s.settle();
        const { streams } = s.sidecar.events;
        const [before, elapsed] = [streams.size, s.time.stopwatch()];
        await breakStream(s, "drop");
        await s.settle();
        await awaitNewStream(s, "a restart", () => restart(s, "graceful"));
        await s.settle();
        await breakStream(s, "end");
        // Time for another of the client's loops, if it has one, to come back too.
        await s.within(200 + elapsed() / 4, () => streams.size > before);
        await s.until(
          () => streams.size <= before,
          () => new Violation(`The client holds ${plural(streams.size, "stream")} now, and held ${before} before.`),
        );
      },
    },
  },
];
