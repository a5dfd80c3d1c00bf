import { isObject } from "../core/json.ts";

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

/** For JSON values. The order of fields does not count. */
export function equals(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => equals(item, b[at]));
  return isObject(a) && isObject(b) && Object.keys({ ...a, ...b }).every((key) => equals(a[key], b[key]));
}

/** Whether `value` has at least the fields of `wanted`, at any depth. Lists must be equal. */
export function holds(value: unknown, wanted: unknown): boolean {
  if (!isObject(wanted)) return equals(value, wanted);
  return isObject(value) && Object.entries(wanted).every(([key, field]) => holds(value[key], field));
}
