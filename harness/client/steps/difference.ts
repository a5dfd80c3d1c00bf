import { isDeepStrictEqual } from "node:util";
import { show } from "../../runner/outcomes.ts";
import { isObject } from "../json.ts";

const CONTEXT = 30;

/** The first place where two JSON values differ. It finds one wrong character in a megabyte. */
export function differenceOf(
  wanted: unknown,
  got: unknown,
  path: string,
): { path: string; expected: string; actual: string } {
  if (isObject(wanted) && isObject(got) && Array.isArray(wanted) === Array.isArray(got)) {
    const key = [...Object.keys(wanted), ...Object.keys(got)].find((key) => !isDeepStrictEqual(wanted[key], got[key]));
    if (key !== undefined)
      return differenceOf(wanted[key], got[key], path + (Array.isArray(got) ? `[${key}]` : `.${key}`));
  }
  if (typeof wanted !== "string" || typeof got !== "string") return { path, expected: show(wanted), actual: show(got) };
  let at = 0;
  while (at < wanted.length && wanted[at] === got[at]) at++;
  const around = (text: string) =>
    text.length <= 4 * CONTEXT
      ? show(text)
      : `${show(text.slice(Math.max(0, at - CONTEXT), at + CONTEXT))}, around character ${at} of ${text.length}`;
  return { path, expected: around(wanted), actual: around(got) };
}
