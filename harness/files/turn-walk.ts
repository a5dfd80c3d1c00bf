import { type Fields, fieldsOf, itemsOf } from "./fields.ts";
import { type Place, within } from "./findings.ts";

/** A turn, or one in the transcript of a subagent, with the tool calls that stand directly in it. */
export interface TurnAt {
  turn: Fields;
  place: Place;
  calls: { id: string; call: Fields; place: Place }[];
}

/** A turn and, after it, all the turns nested in it. */
export function turnsWithin(turn: Fields, place: Place): TurnAt[] {
  const own: TurnAt = { turn, place, calls: [] };
  const nested = itemsOf(turn.parts).flatMap((part, index) => {
    if (part.type !== "tool-call") return [];
    const call = fieldsOf(part.call);
    const at = within(place, "parts", index, "call");
    if (typeof call.toolCallId === "string") own.calls.push({ id: call.toolCallId, call, place: at });
    const transcript = itemsOf(fieldsOf(call.subagent).transcript);
    return transcript.flatMap((inner, index) => turnsWithin(inner, within(at, "subagent", "transcript", index)));
  });
  return [own, ...nested];
}
