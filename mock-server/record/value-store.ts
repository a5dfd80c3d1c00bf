// A recording's `values`: each large value is stored as the edits that make it from an earlier one.
import { isDeepStrictEqual } from "node:util";
import type { Piece, ValueEdit } from "../../specs/scenario.ts";
import { isObject, type Segments, toJson } from "../core/json.ts";
import { isHoldPoint } from "../scenario/operator.ts";
import { literal } from "../scenario/template.ts";
import { fieldsOf, type Tree } from "./layout.ts";
import type { Room } from "./room.ts";

/** Shorter JSON is easier to read where it is used. */
const LARGE = 1000;
/** One tool may answer with several kinds of value, such as a list and one of its items. */
const KINDS_PER_SOURCE = 3;
/** A line, or a part of a long one, so that text that only grows is found again. */
const LINE = /[^\n]{1,200}\n?|\n/gu;
/** Edits that take fewer characters than this are not worth a search for shorter ones. */
const SHORT = 500;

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

/** The edits that make one JSON value from another. `scenario/values.ts` applies them. */
export function editsBetween(old: unknown, next: unknown, path: Segments = []): ValueEdit[] {
  if (isDeepStrictEqual(old, next)) return [];
  if (isObject(old) && isObject(next)) {
    return Object.keys({ ...old, ...next }).flatMap((key) => {
      if (!Object.hasOwn(next, key)) return [{ path: [...path, key] }];
      return editsBetween(Object.hasOwn(old, key) ? old[key] : undefined, next[key], [...path, key]);
    });
  }
  const whole = [{ path, value: next }];
  if (typeof old === "string" && typeof next === "string") {
    return shorter(whole, () => [{ path, pieces: textPieces(old, next) }]);
  }
  if (!Array.isArray(old) || !Array.isArray(next)) return whole;
  const inPlace =
    old.length === next.length ? next.flatMap((item, at) => editsBetween(old[at], item, [...path, at])) : whole;
  return shorter(inPlace, () => [{ path, pieces: listPieces(old, next) }]);
}

function shorter(plain: ValueEdit[], search: () => ValueEdit[]): ValueEdit[] {
  const { length } = toJson(plain);
  const other = length < SHORT ? plain : search();
  return toJson(other).length < length ? other : plain;
}

/** Each old item is kept once at most, wherever it has moved to. */
function listPieces(old: unknown[], next: unknown[]): Piece[] {
  const places = new Map<string, number[]>();
  for (let at = old.length - 1; at >= 0; at--) {
    const text = toJson(old[at]);
    if (!places.get(text)?.push(at)) places.set(text, [at]);
  }
  const pieces: { keep?: [number, number]; add?: unknown[] }[] = [];
  for (const item of next) {
    const at = places.get(toJson(item))?.pop();
    const { keep, add } = pieces.at(-1) ?? {};
    if (at === undefined) {
      if (!add?.push(item)) pieces.push({ add: [item] });
    } else if (keep?.[1] === at) keep[1] += 1;
    else pieces.push({ keep: [at, at + 1] });
  }
  return pieces;
}

function textPieces(old: string, next: string): Piece[] {
  const lines = [...old.matchAll(LINE)];
  const offsetOf = (line: number) => lines[line]?.index ?? old.length;
  return listPieces(lines.map(String), next.match(LINE) ?? []).map(({ keep, add = [] }) =>
    keep ? { keep: keep.map(offsetOf) } : { add: [...add].join("") },
  );
}
