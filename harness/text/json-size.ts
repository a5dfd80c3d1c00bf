/** The first limit that a JSON text passes, and at which offset. It looks before any parser spends stack or memory on it. */
export function excessIn(text: string, maxDepth: number, maxValues = Number.POSITIVE_INFINITY) {
  if (text.length <= Math.min(maxDepth, maxValues)) return;
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') at = closingQuote(text, at);
    else if (mark === "]" || mark === "}") depth--;
    else if (mark === "[" || mark === "{" || mark === ",") {
      if (mark !== "," && ++depth > maxDepth) return { of: "depth", at } as const;
      if (++values > maxValues) return { of: "values", at } as const;
    }
  }
}

function closingQuote(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}
