import { Violation } from "../../runner/outcomes.ts";
import { orError, stopwatch } from "../../runner/waiting.ts";
import { Reply } from "../wire/reply.ts";
import { Call, type CallFields, conflicting } from "./calls.ts";
import { expectError, expectOk, expectThat, unexpected } from "./expect.ts";
import type { Sidecar } from "./sidecar.ts";
import { type Stage, Tally } from "./tally.ts";

export interface InFlight {
  call: Call;
  tally: Tally;
}

/** Longer than any check waits, so that only an abort can end the call in time. */
export function longMs(s: Sidecar): number {
  return 3 * s.timeoutMs;
}

/** A `conformance-wait` that has begun to execute. */
export function running(s: Sidecar, args: { ms?: number; ignoreAbort?: boolean } = {}, fields?: CallFields) {
  return reaching(s, "started", () => new Call(s, "wait", { ms: longMs(s), ...args }, fields));
}

/** A `conformance-held` that the gateway is thinking about. */
export function held(s: Sidecar, ms: number, fields?: CallFields) {
  return reaching(s, "authorized", () => new Call(s, "held", { ms }, fields));
}

async function reaching(s: Sidecar, stage: Stage, begin: () => Call): Promise<InFlight> {
  await Tally.prepare(s);
  const call = begin();
  const tally = new Tally(s, call.key);
  const counts = await s.poll(
    () => tally.read(),
    (now) => now[stage] > 0 || call.outcome !== undefined,
  );
  const reliesOn = stage === "authorized" ? ["gateway.asked-first"] : ["concurrency.side-by-side"];
  if (call.outcome instanceof Reply) throw unexpected(call.outcome, "a call still in flight", reliesOn);
  if (call.outcome) throw call.outcome;
  expectThat(counts[stage] > 0, `According to conformance-log, the call was never ${stage}.`, {
    cause: `never ${stage}`,
    reliesOn,
  });
  return { call, tally };
}

/** What a story returns if its window had closed before it could judge anything. */
export const TOO_LATE = Symbol("too late");

/**
 * Runs a story that must be over within a window of time. The window is short, so that it costs little when all is
 * well. If the story fails only after using it up, a slow machine may be the reason, and a long window decides. So it
 * does when the story returns `TOO_LATE`.
 */
export async function inWindow(s: Sidecar, story: (ms: number) => Promise<unknown>): Promise<void> {
  const shortMs = Math.round(120 + 6 * s.run.roundTripMs);
  const amplyMs = s.attempt.number * Math.max(2000, Math.round(s.timeoutMs * 0.4), 2 * shortMs);
  for (const ms of [shortMs, amplyMs]) {
    const elapsed = stopwatch();
    const outcome = await orError(Violation, story(ms));
    if (outcome === TOO_LATE) continue;
    if (!(outcome instanceof Violation)) return;
    if (elapsed() < ms * 0.5) throw outcome;
    outcome.evidence.allowedMs ??= ms / 2;
    if (ms === amplyMs) throw outcome;
  }
}

/** A call whose client has left, once its tool has ended: on abort or, where there is none, by itself. */
export async function abandoned(s: Sidecar, ms: number): Promise<Call> {
  const { call, tally } = await running(s, { ms });
  call.drop();
  await tally.toolEnded(ms + s.timeoutMs);
  return call;
}

/** A second call under an id that is in flight must be refused. */
export async function expectConflict(s: Sidecar, invokeId: string, key?: string): Promise<void> {
  expectError(await conflicting(s, "echo", { text: "second", key }, invokeId), "invoke_conflict");
}

/** The reply must have come before whatever takes `ms` was over. */
export function expectAtOnce(call: Call, reply: Reply, ms: number, what: string): void {
  const age = Math.round(call.age());
  expectThat(age < ms * 0.9, `The call was answered only when ${what} had ended.`, {
    expected: `an answer well before ${ms} ms`,
    actual: `an answer after ${age} ms`,
    shown: [reply],
  });
}

/** Waits until the gateway has answered about a call that it began to hold earlier: a later one has run. */
export async function gatewayHasAnswered(s: Sidecar, ms: number): Promise<void> {
  expectOk(await new Call(s, "held", { ms }).finished());
}
