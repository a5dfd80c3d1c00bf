import { once } from "node:events";
import { NotRun, Violation } from "../../../runner/outcomes.ts";
import { eachAtOnce, orError, stopwatch, within } from "../../../runner/waiting.ts";
import { hasFixtures } from "../../steps/calls.ts";
import { CONVERSATION_EVENTS } from "../../steps/conversation.ts";
import { marker, resuming, settle } from "../../steps/events.ts";
import { NoSession } from "../../steps/expect.ts";
import { statusOn } from "../../steps/raw.ts";
import { EVENTS } from "../../steps/routes.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import type { Request } from "../../wire/request.ts";
import type { Check } from "../check.ts";

/** More than the 1,024 files that a process may commonly have open. */
const STREAMS = 1100;
const AT_ONCE = 10;
const SHORT_HEARTBEAT_MS = 1000;

/** Whether the sidecar ends a stream as soon as its client does. Many learn of that only when they next write. */
async function noticesLeaving(s: Sidecar, request: string): Promise<boolean> {
  const socket = await s.raw(request);
  await statusOn(socket, s.timeoutMs);
  return Boolean(
    await within(
      250,
      once(socket.end(), "close").catch(() => true),
    ),
  );
}

/** Opens a stream and leaves it, in turn politely and with a reset. Tells whether it opened. */
async function comeAndGo(s: Sidecar, request: string, turn: number): Promise<boolean> {
  const socket = await s.raw(request);
  const status = await statusOn(socket, s.timeoutMs);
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
  if (!nudge && heartbeatMs > SHORT_HEARTBEAT_MS && !(await noticesLeaving(s, written))) return;

  const elapsed = stopwatch();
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
    // A second try would find the sidecar full from the start.
    throw new Violation(message, { expected, actual, shown, scope, reliesOn: ["events.opens"], tentative: false });
  };
  for (; opened < count && elapsed() < 4 * s.timeoutMs; opened += AT_ONCE) {
    await eachAtOnce([...Array(AT_ONCE).keys()], oneMore);
    if (opened % 100 === 0) await nudge?.();
  }
  await nudge?.();
  return opened;
}

export const STREAM_LEAK_CHECK: Check = {
  id: "events.frees-streams",
  phase: "harmful",
  plain: true,
  extraMs: () => 120_000,
  async run(s) {
    const count = s.run.slow ? 3000 : STREAMS;
    const opened = await expectNoLeak(s, EVENTS, count);
    if (opened === undefined) {
      throw new NotRun(
        "The sidecar learns that a client has gone only when it next writes, so this needs the fixture tools or a --heartbeat of 1000 or less.",
      );
    }
    if (s.run.hasConversation && s.run.standingOf("conversation.frames") === "passed")
      await expectNoLeak(s, CONVERSATION_EVENTS, count / 2);
    return opened < count ? `There was time for only ${opened} of ${count} streams.` : undefined;
  },
};
