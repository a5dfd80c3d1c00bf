// What was seen, in the words of a scenario.
import type { Effects, ToolOutcome } from "../../specs/scenario.ts";
import { type Effect, type TapedCall, wasCutShort } from "./tape.ts";

/** Shorter pauses are the network's, not the tool's. */
const NOTICEABLE_MS = 20;
/** How much longer than it was seen to, a call that was cut short waits for its cancel. */
const CANCEL_PATIENCE_MS = 10_000;
/** Effects this close together make one step. */
export const STEP_MS = 50;

const NEVER_ANSWERED = { error: { code: "cancelled", message: "The recorded call was never answered" } };

const pause = (ms: number) => (ms >= NOTICEABLE_MS ? Math.round(ms) : undefined);
const unlessEmpty = <T>(items: T[]) => (items.length > 0 ? items : undefined);

function merged(effects: Effect[]): Effects {
  let { state, teammates }: Effects = {};
  for (const effect of effects) {
    if (effect.state) state = { ...state, ...effect.state };
    if (effect.state?.teammates !== undefined) teammates = undefined;
    if (effect.teammates) teammates = { ...teammates, ...effect.teammates };
  }
  const events = effects.flatMap((effect) => effect.events ?? []);
  const quiet = state && !events.some(({ name }) => name === "state.changed");
  return { state, quiet: quiet || undefined, teammates, events: unlessEmpty(events) };
}

export function outcomeOf(call: TapedCall, effects: Effect[]): ToolOutcome {
  const { run: { progress: reports = [] } = {}, startedAt, endedAt = startedAt, ending = NEVER_ANSWERED } = call;
  const span = (reports.at(-1)?.at ?? 0) - (reports[0]?.at ?? 0);
  const progressIntervalMs = reports.length > 1 ? pause(span / (reports.length - 1)) : undefined;
  const rest = endedAt - startedAt - reports.length * (progressIntervalMs ?? 0);
  const delayMs = pause(wasCutShort(call) ? Math.max(rest, 0) + CANCEL_PATIENCE_MS : rest);
  const progress = unlessEmpty(reports.map(({ partial }) => partial));
  return { progressIntervalMs, delayMs, progress, ...merged(effects), ...ending };
}

/** Each step comes with its time in whole milliseconds after `since`. With 0, it would play before its call's end. */
export function stepsOf(effects: Effect[], since: number): [number, Effects][] {
  const steps: { at: number; effects: Effect[] }[] = [];
  for (const effect of effects) {
    const last = steps.at(-1);
    if (last && effect.at - last.at < STEP_MS) last.effects.push(effect);
    else steps.push({ at: effect.at, effects: [effect] });
  }
  return steps.map(({ at, effects }) => [Math.max(1, Math.round(at - since)), merged(effects)]);
}
