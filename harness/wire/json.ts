import { messageOf } from "../../specs/user-error.ts";
import { MAX_JSON_DEPTH } from "./limits.ts";

export type Parsed = { value: unknown; problem?: undefined } | { value?: undefined; problem: string };

export function parseJson(text: string): Parsed {
  if (text === "") return { problem: "is empty" };
  if (text.length > MAX_JSON_DEPTH && nestsTooDeep(text))
    return { problem: `is nested more than ${MAX_JSON_DEPTH} levels deep` };
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { problem: `is not JSON (${messageOf(error)})` };
  }
}

/** The fields of a value that may not be an object. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

function nestsTooDeep(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > MAX_JSON_DEPTH) return true;
  }
  return false;
}
