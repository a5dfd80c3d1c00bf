import { messageOf } from "../../../specs/user-error.ts";
import { MAX_JSON_DEPTH, MAX_JSON_VALUES } from "./limits.ts";

export interface Parsed {
  value?: unknown;
  /** What keeps the text from being JSON. */
  problem?: string;
  /** Which of our limits keeps us from reading it. It may well be JSON. */
  excess?: string;
}

export function parseJson(text: string): Parsed {
  if (text === "") return { problem: "is empty" };
  const tooMuch = text.length > MAX_JSON_DEPTH && measure(text);
  if (tooMuch) return tooMuch;
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { problem: `is not JSON (${messageOf(error)})` };
  }
}

/** What makes a text too much to parse safely, if anything does. */
function measure(text: string): Parsed | undefined {
  let [depth, values] = [0, 0];
  const marks = /["[\]{},]/g;
  while (marks.test(text)) {
    const mark = text[marks.lastIndex - 1];
    if (mark === '"') marks.lastIndex = endOfString(text, marks.lastIndex);
    else if (mark === "]" || mark === "}") depth--;
    else if (mark !== "," && ++depth > MAX_JSON_DEPTH)
      return { problem: `is nested more than ${MAX_JSON_DEPTH} levels deep` };
    else if (++values > MAX_JSON_VALUES) return { excess: `has more than ${MAX_JSON_VALUES} values` };
  }
}

function endOfString(text: string, from: number): number {
  for (let quote = text.indexOf('"', from); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}
