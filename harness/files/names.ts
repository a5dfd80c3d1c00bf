import { relative, resolve, sep } from "node:path";

export const STANDARD_INPUT = "-";
export const STANDARD_INPUT_NAME = "(standard input)";

export function nameOf(path: string): string {
  return path === STANDARD_INPUT ? STANDARD_INPUT_NAME : path;
}

/** A path in one spelling, however it was typed and on whichever system. */
export function portablePath(path: string, from = "."): string {
  return relative(from, resolve(path)).replaceAll(sep, "/");
}
