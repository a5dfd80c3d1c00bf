import { isDeepStrictEqual } from "node:util";
import { isObject } from "./json.ts";

/** `*` stands for any text, and nothing else is special. Unlike a regular expression, it never backtracks. */
export function matchesGlob(glob: string, text: string): boolean {
  const [first = "", ...pieces] = glob.split("*");
  const last = pieces.pop();
  if (last === undefined) return text === glob;
  let position = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length;
}

/** Whether `value` has at least the fields of `wanted`, at any depth. Lists must be equal. */
export function holds(value: unknown, wanted: unknown): boolean {
  if (!isObject(wanted)) return isDeepStrictEqual(value, wanted);
  return isObject(value) && Object.entries(wanted).every(([key, field]) => holds(value[key], field));
}
