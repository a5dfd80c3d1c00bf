import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { jsonSyntaxError } from "../../specs/json-syntax.ts";
import type { Finding } from "../../specs/report.ts";
import { UserError } from "../../specs/user-error.ts";
import { excessIn } from "../text/json-size.ts";
import { type Findings, Place, type Source } from "./findings.ts";

/** A piece of a file that should hold one JSON value. */
export interface JsonText {
  /** Empty for an SSE event that carries no frame. */
  text: string;
  line: number;
  /** Its name, in an SSE capture. */
  event?: string;
  /** Whether the file holds nothing else. */
  alone?: boolean;
}

/** Far past any real frame, and far short of what overflows the stack of a schema validator. */
const MAX_DEPTH = 256;

export function parseJson(
  { text, line }: JsonText,
  file: string,
  findings: Findings,
): { value: unknown; place: Place } | undefined {
  const excess = excessIn(text, MAX_DEPTH);
  if (excess) {
    const place = `${file}:${line + text.slice(0, excess.at).split("\n").length - 1}`;
    throw new UserError(`${place}: this JSON nests deeper than the limit of ${MAX_DEPTH} levels.`);
  }
  try {
    const lineOf = text.includes("\n") ? lineFinder(text, line) : constantly(line);
    return { value: JSON.parse(text), place: new Place({ file, findings, lineOf }) };
  } catch {
    findings.addLazily("file.json", file, `line ${line}`, () => syntaxFinding(text, file, line));
    return undefined;
  }
}

/** A function of its own, because a closure made beside the text would keep that alive. */
function constantly(line: number): Source["lineOf"] {
  return () => line;
}

/** The slower parser that knows positions runs only once there is a finding to place. */
function lineFinder(text: string, firstLine: number): Source["lineOf"] {
  let tree: Node | undefined;
  let lineEnds: number[] | undefined;
  return function lineOf(path): number {
    tree ??= parseTree(text);
    lineEnds ??= Array.from(text.matchAll(/\n/g), ({ index }) => index);
    const node = tree && findNodeAtLocation(tree, path);
    // A field that is missing is placed at the object that lacks it.
    if (!node) return path.length > 0 ? lineOf(path.slice(0, -1)) : firstLine;
    return firstLine + countBelow(lineEnds, node.offset);
  };
}

function countBelow(ascending: number[], limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

function syntaxFinding(text: string, file: string, firstLine: number): Finding {
  const error = jsonSyntaxError(text);
  if (!error) return { file, line: firstLine, message: "is not JSON" };
  return { file, line: firstLine + error.line - 1, message: `is not JSON: ${error.cause}, at column ${error.column}` };
}
