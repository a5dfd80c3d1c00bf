/** A number that may be too long to be served as it is written. */
const LONG_NUMBER = /[:,[]\s*-?\d{16}/;

/**
 * The value of JSON that needs no closer look, far sooner than the parser that knows lines gives it.
 * For any other text it is `undefined`.
 */
export function plainJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    // A key that is given twice is lost, and its colon with it.
    const whole = colonsIn(text) === colonsOf(value) && !/\\u003a/i.test(text);
    return whole && !LONG_NUMBER.test(text) ? value : undefined;
  } catch {
    return undefined;
  }
}

function colonsIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf(":"); at >= 0; at = text.indexOf(":", at + 1)) count += 1;
  return count;
}

/** How many its JSON text has. */
function colonsOf(value: unknown): number {
  if (typeof value === "string") return colonsIn(value);
  if (typeof value !== "object" || value === null) return 0;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += colonsOf(item);
  else for (const key in value) count += 1 + colonsIn(key) + colonsOf(Reflect.get(value, key));
  return count;
}
