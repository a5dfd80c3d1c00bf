// The stream rules also read frames that break the schema, so that one wrong field hides no other finding.
import { fieldsOf } from "../text/fields.ts";
import type { Place } from "./findings.ts";

export type Fields = Record<string, unknown>;

export function itemsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

/** An id as a message shows it. */
export function quoted(id: string): string {
  return JSON.stringify(id.length > 80 ? `${id.slice(0, 80)}…` : id);
}

/** A turn, or one in the transcript of a subagent, with the tool calls that stand directly in it. */
export interface TurnAt {
  turn: Fields;
  place: Place;
  calls: CallAt[];
}

export interface CallAt {
  id: string;
  /** Tells the call from all others of the conversation. Its id does not, as each subagent has ids of its own. */
  key: string;
  call: Fields;
  place: Place;
}

/** A turn and, after it, all the turns nested in it. `owner` is the key of the call whose subagent took the turn. */
export function turnsWithin(turn: Fields, place: Place, owner = ""): TurnAt[] {
  const own: TurnAt = { turn, place, calls: [] };
  const nested = itemsOf(turn.parts).flatMap((part, index) => {
    if (part.type !== "tool-call") return [];
    const call = fieldsOf(part.call);
    const at = place.at("parts", index, "call");
    const key = owner + JSON.stringify(call.toolCallId);
    if (typeof call.toolCallId === "string") own.calls.push({ id: call.toolCallId, key, call, place: at });
    const transcript = itemsOf(fieldsOf(call.subagent).transcript);
    return transcript.flatMap((inner, index) => turnsWithin(inner, at.at("subagent", "transcript", index), key));
  });
  return [own, ...nested];
}
