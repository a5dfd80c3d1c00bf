import { DEFAULT_HEARTBEAT_MS } from "../../../specs/protocol/constants.ts";
import { NotRun, show } from "../../runner/outcomes.ts";
import { eachAtOnce, stopwatch } from "../../runner/waiting.ts";
import { caughtUp, resuming, settle, subscribe } from "../steps/events.ts";
import { expectEqual, expectThat } from "../steps/expect.ts";
import { HEALTH } from "../steps/routes.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import type { EventStream } from "../wire/event-stream.ts";
import type { Check } from "./check.ts";

/** What a busy machine may add to one gap between heartbeats. */
const SCHEDULING_MS = 500;

const NEVER_IDLE =
  "The stream was never idle. Run it while the agent is at rest, and send the heartbeat as a comment, not an event.";

const heartbeatOf = (s: Sidecar) => s.run.heartbeatMs ?? DEFAULT_HEARTBEAT_MS;

async function timed(action: () => Promise<unknown>): Promise<number> {
  const elapsed = stopwatch();
  await action();
  return elapsed();
}

/** Waits for a comment, and gives the silence before it. Events count as signs of life, so they may keep one away. */
async function silenceBeforeComment(stream: EventStream, heartbeatMs: number): Promise<number | undefined> {
  const allowedMs = 2 * heartbeatMs + SCHEDULING_MS;
  const waited = stopwatch();
  let silence = stopwatch();
  // A greeting, or the further lines of one beat, are no beat of their own.
  await stream.watch(() => false, heartbeatMs / 4);
  const { comments } = stream;
  while (waited() < 2 * allowedMs) {
    const count = stream.events.length;
    const alive = await stream.watch(
      () => stream.comments > comments || stream.events.length > count,
      allowedMs - silence(),
    );
    expectThat(!stream.ended, "The idle stream was closed.", { shown: [stream] });
    expectThat(alive, `The idle stream carried no comment for ${Math.round(silence())} ms.`, {
      expected: `a comment every ${heartbeatMs} ms`,
      actual: `${comments} in all`,
      cause: "no heartbeat",
      shown: [stream],
    });
    if (stream.comments > comments) return silence();
    silence = stopwatch();
  }
}

async function expectHeartbeats(stream: EventStream, heartbeatMs: number): Promise<void> {
  const gaps: number[] = [];
  for (let beat = 0; beat < (heartbeatMs > 2000 ? 2 : 4); beat++) {
    const gap = await silenceBeforeComment(stream, heartbeatMs);
    if (gap === undefined) throw new NotRun(NEVER_IDLE);
    gaps.push(Math.round(gap));
  }
  expectThat(gaps.filter((gap) => gap > 2 * heartbeatMs).length <= gaps.length / 2, "The heartbeat is too slow.", {
    expected: `gaps of ${2 * heartbeatMs} ms at most`,
    actual: `gaps of ${show(gaps)} ms`,
    shown: [stream],
  });
}

/** The stream by itself, whatever events it carries. */
export const STREAM_CHECKS: Check[] = [
  {
    id: "events.opens",
    async run(s) {
      expectEqual("The type of the stream", (await s.stream()).head.mediaType, "text/event-stream");
    },
  },
  {
    id: "events.headers-at-once",
    async run(s) {
      const first = await s.stream();
      await settle(s, first);
      const newest = first.events.at(-1)?.number;
      const allowedMs = Math.min(1000, Math.max(100, heartbeatOf(s) / 2));
      const delays: number[] = [];
      while (delays.length < 3 && delays.every((delay) => delay > allowedMs)) {
        const usual = await timed(() => s.send(HEALTH));
        delays.push(Math.round((await timed(() => s.stream(newest === undefined ? {} : resuming(newest)))) - usual));
      }
      expectThat(Math.min(...delays) <= allowedMs, "The headers of an idle stream come late.", {
        expected: `at most ${allowedMs} ms after those of /health`,
        actual: `${show(delays)} ms after them`,
      });
    },
  },
  {
    id: "events.stays-open",
    async run(s) {
      const stream = await s.stream();
      await settle(s, stream);
      await s.send(HEALTH);
      await stream.watch(() => false, 100);
      await settle(s, stream);
      expectThat(!stream.ended, "The stream was closed soon after it had opened.", { shown: [stream] });
    },
  },
  {
    id: "events.heartbeat",
    needs: ["heartbeat"],
    extraMs: (s) => 20 * heartbeatOf(s),
    async run(s) {
      // A second client, and one that has resumed, are owed the same.
      const streams = [await s.stream(), await s.stream(resuming(0n))];
      await eachAtOnce(streams, (stream) => expectHeartbeats(stream, heartbeatOf(s)));
    },
  },
  {
    id: "events.heartbeat-after-event",
    needs: ["heartbeat", "safe-call"],
    alone: true,
    extraMs: (s) => 10 * heartbeatOf(s),
    async run(s) {
      const { live } = await subscribe(s);
      await caughtUp(s, live);
      if ((await silenceBeforeComment(live, heartbeatOf(s))) === undefined) throw new NotRun(NEVER_IDLE);
    },
  },
];
