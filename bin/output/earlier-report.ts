import { readFileSync, statSync } from "node:fs";

/** No report of ours comes near this size. */
const MAX_BYTES = 64 * 2 ** 20;

/** How JUnit, HTML, Markdown and a badge of ours begin. */
const OPENINGS = [
  /^<\?xml[^>]*>\s*<testsuites name="ucl-conformance"/,
  /^<!doctype html>.*<title>UCL conformance/is,
  /^## \S+ UCL conformance: /,
  /^<svg [^>]*aria-label="UCL /,
];

function isJsonReport(text: string): boolean {
  try {
    const { verdict, checks } = JSON.parse(text);
    return typeof verdict === "string" && Array.isArray(checks);
  } catch {
    // A report that was cut short.
    return /^\{\s*"version": ?1,\s*"verdict":/.test(text);
  }
}

/** What a regular file holds, as far as overwriting it goes. */
export function contentOf(path: string): "nothing" | "a report" | "something else" {
  if (statSync(path).size > MAX_BYTES) return "something else";
  const text = readFileSync(path, "utf8").trim();
  if (!text) return "nothing";
  const head = text.slice(0, 4096);
  return OPENINGS.some((opening) => opening.test(head)) || isJsonReport(text) ? "a report" : "something else";
}
