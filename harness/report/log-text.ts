import { printable } from "../../specs/printable.ts";
import type { Report } from "../../specs/report.ts";

// GitHub obeys `::name::` after any white space. It and other CIs obey `##[name]` or `##vso[name]` anywhere in a line.
// Their matching may pass over marks that do not show.
const LEADING_COMMAND = /^([\s\p{DI}]*):(?=\p{DI}*:)/u;
const INLINE_COMMAND = /#(?=\p{DI}*#[\w\p{DI}]*\[)/gu;

/** Foreign text as one line on which neither a terminal nor a CI acts. */
export function logLine(text: string): string {
  return printable(text).replace(LEADING_COMMAND, "$1\\u003a").replace(INLINE_COMMAND, "\\u0023");
}

/** Foreign text of several lines, each one printable. */
export function linesOf(text: string): string[] {
  return text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map(printable);
}

/**
 * Makes a `shellCommand` as harmless as a `logLine` without changing what a shell makes of it. Every mark that is
 * respelled here stands inside single quotes.
 */
export function pasteable(command: string): string {
  const octal = (mark: string) => [...Buffer.from(mark)].map((byte) => `\\${byte.toString(8)}`).join("");
  return [...command]
    .map((mark) => (printable(mark) === mark ? mark : `'$'${octal(mark)}''`))
    .join("")
    .replace(INLINE_COMMAND, "'\\#'");
}

/** The report as JSON. What `logLine` respells is spelled as JSON would, so the value is the same and can be logged. */
export function toJson(report: Report): string {
  return `${JSON.stringify(report, null, 2).split("\n").map(logLine).join("\n")}\n`;
}
