/** From this many digits on, a number may not be served as it is written. */
const LONG_NUMBER = 16;

/**
 * The value of JSON that needs no closer look, far sooner than the parser that knows lines gives it. For any other
 * text it is `undefined`.
 */
export function plainJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    const { keys, hasLongNumber } = scan(text);
    // A key that is given twice is in the value once.
    return keys === keysIn(value) && !hasLongNumber ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Takes valid JSON. */
function scan(text: string) {
  let [keys, digits, hasLongNumber] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const char = text[at] as string;
    digits = char >= "0" && char <= "9" ? digits + 1 : 0;
    if (digits === LONG_NUMBER && text[at - digits] !== ".") hasLongNumber = true;
    if (char === ":") keys += 1;
    if (char !== '"') continue;
    for (at += 1; text[at] !== '"'; at++) if (text[at] === "\\") at += 1;
  }
  return { keys, hasLongNumber };
}

function keysIn(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  let keys = 0;
  if (Array.isArray(value)) for (const item of value) keys += keysIn(item);
  else for (const key in value) keys += 1 + keysIn(value[key as keyof object]);
  return keys;
}
