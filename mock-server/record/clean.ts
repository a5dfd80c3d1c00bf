// All that comes from the sidecar or the GUI passes through here before it is saved or shown.
import { isObject } from "../core/json.ts";

const HIDDEN = "[token]";
/** A token shorter than this may well be part of an ordinary word. */
const DISTINCTIVE_LENGTH = 8;
/** Much deeper JSON would overflow the stack, and the mock would refuse it. */
const MAX_DEPTH = 100;

export type Clean = <T>(value: T) => T;

/** It gives the value with the token hidden in every key and string, and without what is nested too deeply. */
export function cleaner(token: string): Clean {
  const spellings = [token, encodeURIComponent(token)].map((form) => {
    const literal = form.replace(/[^\w]/g, "\\$&");
    return form.length < DISTINCTIVE_LENGTH ? `(?<!\\w)${literal}(?!\\w)` : literal;
  });
  const pattern = new RegExp(spellings.join("|"), "gi");
  const hide = (text: string) => text.replace(pattern, HIDDEN);

  /** Nearly every value is, and to look is much quicker than to copy. */
  function isClean(value: unknown, depth: number): boolean {
    if (typeof value === "string") return value.search(pattern) < 0;
    if (typeof value !== "object" || value === null) return true;
    if (depth > MAX_DEPTH) return false;
    if (Array.isArray(value)) return value.every((item) => isClean(item, depth + 1));
    return Object.keys(value).every((key) => isClean(key, depth) && isClean(Object(value)[key], depth + 1));
  }

  function clean(value: unknown, depth: number): unknown {
    if (typeof value === "string") return hide(value);
    if (!isObject(value) && !Array.isArray(value)) return value;
    if (depth > MAX_DEPTH) return "[nested too deeply]";
    if (Array.isArray(value)) return value.map((item) => clean(item, depth + 1));
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [hide(key), clean(field, depth + 1)]));
  }
  return <T>(value: T) => (isClean(value, 1) ? value : (clean(value, 1) as T));
}
