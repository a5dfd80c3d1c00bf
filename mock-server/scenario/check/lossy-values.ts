// Unquoted values that would be served as something other than what is written.
import type { Scalar } from "yaml";

/** These hold a keyword or a name, so a `#` after one can only start a comment. */
const KEYWORD_FIELD = /^(extends|action|approval|approvalMode|code|disrupt|kind|owner|role|route|status|tool|type)$/;

/** `path` is the keys above the value, and `file` the text that holds it. */
export function lossOf(scalar: Scalar, path: readonly string[], file: string): string | undefined {
  const { type, value, source = "", range } = scalar;
  if (type !== "PLAIN" || !range) return undefined;
  if (typeof value === "number") return numberLoss(source, value, path);
  if (KEYWORD_FIELD.test(path.at(-1) ?? "")) return undefined;
  // As in `text: Created #3`.
  if (typeof value === "string" && /^ #\d/.test(file.slice(range[1], range[1] + 3))) {
    const kept = JSON.stringify(source.slice(-40));
    return `has text that a # cuts short after ${kept}: put it in quotes or, for a comment, a space after the #`;
  }
  return undefined;
}

function numberLoss(source: string, value: number, path: readonly string[]): string | undefined {
  const changed = `has ${source}, which would be served as ${value}`;
  if (/^-?0\d+$/.test(source)) return `${changed}: put it in quotes, or leave out the zeros`;
  // A tool's schema often names the bounds of a 64-bit integer, which may be rounded.
  if (path[0] === "tools" && path[2] === "parameters") return undefined;

  const significant = (digits: string) => digits.replace(/\.|e.*|0+$/g, "");
  // Only the significant digits count, since from 1e21 on a number is served with an exponent.
  const isRounded = /^-?\d{16,}$/.test(source) && significant(source) !== significant(String(value));
  return isRounded ? `${changed}: put it in quotes` : undefined;
}
