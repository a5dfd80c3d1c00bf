import { once } from "node:events";
import { eachAtOnce, eachInTurn, NotRun, orError, Violation } from "../../../runner/outcomes.ts";
import type { Request } from "../../http/exchange.ts";
import { statusesOn } from "../../steps/by-hand.ts";
import { hasFixtures } from "../../steps/calls.ts";
import { distinctEvents, emit, marker } from "../../steps/emit.ts";
import { fromNow, resuming, settle } from "../../steps/events.ts";
import { NoSession } from "../../steps/expect.ts";
import { expectNoLoss, flood } from "../../steps/flood.ts";
import { CONVERSATION_EVENTS, EVENTS } from "../../steps/rows.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import { type Check, check } from "../check.ts";

/** More than the queue that a sidecar commonly keeps for a client. */
const BURSTS = [1000, 5000];

async function expectBurstsWhole(s: Sidecar): Promise<void> {
  for (const count of BURSTS) {
    const stream = await s.stream(fromNow(s));
    await stream.arrival(await marker(s), s.allowed("moment"));
    const burst = distinctEvents(count);
    await emit(s, burst);
    await expectNoLoss(s, "a client that read a burst", stream, burst);
    stream.close();
  }
}

const slowReaderCheck = (id: string, run: Check["run"] = (s) => flood(s, id)) =>
  check(id, { needs: ["emit"], phase: "harmful", plain: true }, run);

/** More than the 1,024 files that a process may commonly have open. */
const STREAMS = 1100;
const AT_ONCE = 10;

/** Whether the sidecar ends a stream as soon as its client does. Many learn of that only when they next write. */
async function noticesLeaving(s: Sidecar, request: string): Promise<boolean> {
  const socket = await s.raw(request);
  await statusesOn(s, socket, s.timeoutMs);
  const closing = once(socket.end(), "close").catch(() => true);
  return Boolean(await s.time.within(s.allowed("moment") / 2, closing));
}

/** Opens a stream and leaves it, in turn politely and with a reset. Tells whether it opened. */
async function comeAndGo(s: Sidecar, request: string, turn: number): Promise<boolean> {
  const socket = await s.raw(request);
  const [status] = await statusesOn(s, socket, s.timeoutMs);
  if (turn % 2 && !socket.destroyed) socket.resetAndDestroy();
  s.connections.end(socket);
  return status === 200;
}

/** A 503 is no excuse here, since a stream opened a moment ago. */
async function refusalOf(s: Sidecar, request: Request): Promise<Violation | undefined> {
  const opening = s.stream(request).then((stream) => void stream.close());
  const outcome = await orError(NoSession, orError(Violation, opening));
  return outcome instanceof NoSession ? outcome.violation : outcome;
}

/** Gives how many streams it opened, or `undefined` if the sidecar could not have noticed their end in time. */
async function expectNoLeak(s: Sidecar, route: Request, count: number): Promise<number | undefined> {
  const first = await s.stream(route, { light: true });
  await settle(s, first);
  first.close();
  const newest = first.events.findLast(({ id }) => id)?.id;
  const request = { ...route, ...(newest && resuming(newest)) };
  const written = s.written(request);
  const nudge = route === EVENTS && hasFixtures(s, "emit") ? () => marker(s) : undefined;
  const { heartbeatMs = Number.POSITIVE_INFINITY } = s.run;
  if (!nudge && heartbeatMs > s.allowed("prompt") && !(await noticesLeaving(s, written))) return;

  const elapsed = s.time.stopwatch();
  let opened = 0;
  const oneMore = async (turn: number) => {
    if ((await orError(Violation, comeAndGo(s, written, turn))) === true) return;
    const again = async () => {
      await nudge?.();
      return refusalOf(s, request);
    };
    const refusal = await s.poll(again, (outcome) => !outcome);
    if (!refusal) return;
    const { expected, actual, shown } = refusal.evidence;
    const message = `After about ${opened} streams had been opened and closed, ${refusal.message}`;
    const scope = `GET ${route.path}`;
    // No other check holds streams now, and a second try would find the sidecar full from the start.
    s.attempt.doubts.dismiss();
    throw new Violation(message, { expected, actual, shown, scope, reliesOn: ["events.opens"] });
  };
  for (; opened < count && elapsed() < 4 * s.timeoutMs; opened += AT_ONCE) {
    await eachAtOnce([...Array(AT_ONCE).keys()], oneMore);
    if (opened % 100 === 0) await nudge?.();
  }
  await nudge?.();
  return opened;
}

export const READER_CHECKS: Check[] = [
  slowReaderCheck("events.no-loss", (s) =>
    eachInTurn([expectBurstsWhole, () => flood(s, "events.no-loss")], (step) => step(s)),
  ),
  slowReaderCheck("events.stalled-reader"),
  slowReaderCheck("events.drops-stalled-reader"),
  check("events.frees-streams", { phase: "harmful", plain: true }, async (s) => {
    const count = s.run.slow ? 3000 : STREAMS;
    const opened = await expectNoLeak(s, EVENTS, count);
    if (opened === undefined) {
      throw new NotRun(
        "The sidecar learns that a client has gone only when it next writes, so this needs the fixture tools or a --heartbeat of 1000 or less.",
      );
    }
    if (s.run.hasConversation && s.run.standingOf("conversation.frames") === "passed")
      await expectNoLeak(s, CONVERSATION_EVENTS, count / 4);
    return opened < count ? `There was time for only ${opened} of ${count} streams.` : undefined;
  }),
];
