// A recording's `values`: each large value is stored as the edits that make it from an earlier one.
import { toJson } from "../core/json.ts";
import { isHoldPoint } from "../scenario/holds.ts";
import { literal } from "../scenario/template.ts";
import { editsBetween } from "./edits.ts";
import { fieldsOf, type Tree } from "./layout.ts";
import type { Room } from "./room.ts";

/** Shorter JSON is easier to read where it is used. */
const LARGE = 1000;
/** One tool may answer with several kinds of value, such as a list and one of its items. */
const KINDS_PER_SOURCE = 3;

export function createValueStore(room: Room) {
  const stored: Tree[] = [];
  /** For each source, the newest value of each kind. The most recently used comes first. */
  const newest = new Map<string, { index: number; value: unknown }[]>();

  function closest(source: string, value: unknown, length: number) {
    for (const base of newest.get(source) ?? []) {
      const edits = editsBetween(base.value, value);
      if (toJson(edits).length < length / 2) return { base, edits };
    }
    return { edits: [] };
  }

  /** Gives the template that plays as this value. `source` names where it was seen. */
  function template(source: string, value: unknown): unknown {
    const { length } = toJson(value);
    // Written out in a list of progress, that would be a hold.
    if (length < LARGE && !isHoldPoint(value)) return literal(value);
    const { base, edits } = closest(source, value, length);
    let index = base?.index;
    if (index === undefined || edits.length > 0) {
      const entry = base ? fieldsOf({ from: index, edits }, 1) : fieldsOf({ value }, Array.isArray(value) ? 1 : 2);
      // The recording ends here, without whatever holds this value.
      if (!room.reserve(entry)) return undefined;
      index = stored.push(entry) - 1;
    }
    const others = (newest.get(source) ?? []).filter((other) => other !== base);
    newest.set(source, [{ index, value }, ...others].slice(0, KINDS_PER_SOURCE));
    return `{{values.${index}}}`;
  }

  return { stored, template };
}
