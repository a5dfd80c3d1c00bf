// Finds the edits that make one JSON value from another. `scenario/values.ts` applies them.
import { isDeepStrictEqual } from "node:util";
import type { Piece, ValueEdit } from "../../specs/scenario.ts";
import { isObject, type Segments, toJson } from "../core/json.ts";

/** A line, or a part of a long one, so that text that only grows is found again. */
const LINE = /[^\n]{1,200}\n?|\n/gu;
/** Edits that take fewer characters than this are not worth a search for shorter ones. */
const SHORT = 500;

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
