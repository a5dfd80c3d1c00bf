// Decides which call, if any, caused each thing on the tape.
import { isObject } from "../core/json.ts";
import type { CallEvent, Effect, Tape, TapedCall } from "./tape.ts";

/** How long after a call's end an effect still counts as its own. pi holds events back for 40 ms. */
const AFTERMATH_MS = 100;

/** Refusals that come from the moment or the request, which the mock works out for itself. */
const NOT_THE_TOOLS_DOING = [
  "unauthorized",
  "invalid_body",
  "body_too_large",
  "not_found",
  "not_invocable",
  "invoke_conflict",
  "rate_limited",
];

/** A call with all that it caused. */
export interface Story extends TapedCall {
  endedAt: number;
  progress: CallEvent[];
  effects: Effect[];
}

export function errorCodeOf({ answer }: TapedCall): string | undefined {
  return answer?.envelope.ok === false ? answer.envelope.code : undefined;
}

export function wasCutShort(call: TapedCall): boolean {
  return !call.answer || errorCodeOf(call) === "cancelled";
}

function toolCallIdOf({ answer }: TapedCall): unknown {
  return answer?.envelope.ok && isObject(answer.envelope.result) ? answer.envelope.result.toolCallId : undefined;
}

/** A failure's reply carries no id, so the events of a failed call are known by what is left: name and time. */
export function mayBelongTo(call: TapedCall, event: CallEvent): boolean {
  const toolCallId = toolCallIdOf(call);
  if (toolCallId !== undefined) return event.toolCallId === toolCallId;
  const began = wasCutShort(call) || errorCodeOf(call) === "tool_error";
  const inTime = event.at >= call.startedAt && event.at <= (call.endedAt ?? event.at) + 1000;
  return began && inTime && event.name === call.name && (!call.invokeId || event.invokeId === call.invokeId);
}

function storiesOf({ calls, callEvents }: Tape, now: number): Story[] {
  const unclaimed = new Map<unknown, CallEvent[]>();
  for (const event of callEvents) {
    if (!unclaimed.has(event.toolCallId)) unclaimed.set(event.toolCallId, []);
    unclaimed.get(event.toolCallId)?.push(event);
  }
  const named = new Set(calls.map(toolCallIdOf));
  const guess = (call: TapedCall) =>
    [...unclaimed].find(([id, [first]]) => !named.has(id) && first && mayBelongTo(call, first))?.[0];

  return calls
    .filter((call) => !NOT_THE_TOOLS_DOING.includes(errorCodeOf(call) ?? ""))
    .map((call) => {
      const id = toolCallIdOf(call) ?? guess(call);
      const own = unclaimed.get(id) ?? [];
      unclaimed.delete(id);
      const endedAt = own.find(({ ends }) => ends)?.at ?? call.endedAt ?? now;
      return { ...call, endedAt, progress: own.filter(({ ends }) => !ends), effects: [] };
    });
}

/** Among the calls that were running, an effect goes to the first to end. With none, to one that has just ended. */
export function attribute(tape: Tape, now: number): { stories: Story[]; ambient: Effect[] } {
  const stories = storiesOf(tape, now);
  // A call that is cancelled again on replay would never reach its effects, so they go on the timeline.
  const byEnd = stories.filter((story) => !wasCutShort(story)).sort((a, b) => a.endedAt - b.endedAt);
  const ambient: Effect[] = [];
  for (const effect of tape.effects.toSorted((a, b) => a.at - b.at)) {
    const cause =
      byEnd.find(({ startedAt, endedAt }) => startedAt <= effect.at && effect.at <= endedAt) ??
      byEnd.findLast(({ endedAt }) => endedAt < effect.at && effect.at <= endedAt + AFTERMATH_MS);
    (cause?.effects ?? ambient).push(effect);
  }
  return { stories, ambient };
}
