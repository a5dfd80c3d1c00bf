// YAML, and JSON as a part of it, with the line of every value.
import { Composer, type Document, isCollection, isMap, isNode, isScalar, Lexer, LineCounter, Parser } from "yaml";
import { jsonSyntaxError } from "../../../specs/json-syntax.ts";
import { messageOf } from "../../../specs/user-error.ts";
import { MAX_DEPTH, type Segments, withoutStrings } from "../../core/json.ts";
import { type Pitfall, pitfalls } from "./yaml-pitfalls.ts";

type Parsed = { value: unknown; lineOf(segments: Segments): number } | { errors: { line: number; message: string }[] };

/** With this many digits, a number may not be served as it is written. */
const LONG_NUMBER = /(?<![.\d])\d{16}/;

/** The value of JSON that needs no closer look, far sooner than `parseScenario` gives it. Any other text has none. */
export function plainJson(text: string): unknown {
  try {
    const [value, syntax] = [JSON.parse(text), withoutStrings(text)];
    // A key that is given twice is in the value once.
    return syntax.split(":").length - 1 === keysIn(value) && !LONG_NUMBER.test(syntax) ? value : undefined;
  } catch {
    return undefined;
  }
}

function keysIn(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const inner: unknown[] = Object.values(value);
  return inner.reduce((sum: number, item) => sum + keysIn(item), Array.isArray(value) ? 0 : inner.length);
}

export function parseScenario(text: string, json: boolean): Parsed {
  const source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const lineAt = (offset: number) => lines.linePos(offset).line;
  const refuse = (faults: Pitfall[]) => ({
    errors: faults.map(({ offset, message }) => ({ line: lineAt(offset), message })),
  });
  lines.addNewLine(0);
  const parser = new Parser(lines.addNewLine);
  try {
    // JSON has tabs only between its tokens, where YAML may take one for indentation.
    const yaml = json ? source.replaceAll("\t", " ") : source;
    const composer = new Composer({ schema: json ? "json" : "core", merge: true, logLevel: "error" });
    const [document, second] = composer.compose(tokens(parser, yaml), true, source.length);
    const syntax = syntaxError(document, source, json);
    if (syntax) return refuse([syntax]);
    if (second) return refuse([{ offset: second.range[0], message: "has a second document, and a scenario is one" }]);
    if (!document?.contents) return refuse([{ offset: 0, message: "is empty" }]);
    const found = pitfalls(document.contents, source);
    if (found.length > 0) return refuse(found);
    // `pitfalls` has weighed the aliases. The library's own limit misses merges, and refuses harmless files.
    const value: unknown = document.toJS({ maxAliasCount: -1 });
    return { value, lineOf: (segments) => lineAt(offsetOf(document, segments)) };
  } catch (error) {
    return refuse([{ offset: parser.offset, message: messageOf(error) }]);
  }
}

/** Stops at deep nesting, on which the composer would overflow the stack and could take the process with it. */
function* tokens(parser: Parser, source: string) {
  for (const lexeme of new Lexer().lex(source)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH) throw new Error(`is nested over ${MAX_DEPTH} deep`);
  }
  yield* parser.end();
}

/** Where a value's key stands or, for a value that is missing, the nearest thing that holds it. */
function offsetOf(document: Document, segments: Segments): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const segment of segments) {
    if (!isCollection(node)) break;
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && `${key.value}` === `${segment}`)
      : undefined;
    const next: unknown = isMap(node) ? pair?.value : node.items[Number(segment)];
    const mark = pair?.key ?? next;
    if (isNode(mark)) offset = mark.range?.[0] ?? offset;
    node = next;
  }
  return offset;
}

/** The first error, in words that name its cause. The later ones are mostly its echoes. */
function syntaxError(document: Document | undefined, source: string, json: boolean): Pitfall | undefined {
  const error = (json ? jsonError(source) : undefined) ?? yamlError(document);
  if (!error) return undefined;
  const { offset } = error;
  const [near = ""] = source.slice(offset, offset + 40).split("\n");
  const line = source.slice(source.lastIndexOf("\n", offset - 1) + 1, offset) + near;
  const cause = slipIn(line) ?? error.message;
  return {
    offset,
    message: `is not valid ${json ? "JSON" : "YAML"}: ${cause}${near && `, at ${JSON.stringify(near)}`}`,
  };
}

/** A YAML parser takes more than JSON, such as single quotes, and blames a missing comma on the indentation. */
function jsonError(source: string): Pitfall | undefined {
  const error = source.trim() ? jsonSyntaxError(source) : undefined;
  return error && { offset: error.offset, message: error.cause };
}

function yamlError(document: Document | undefined): Pitfall | undefined {
  const errors = [document?.errors ?? [], document?.warnings ?? []].flat().sort((a, b) => a.pos[0] - b.pos[0]);
  // A tab's echo can stand on the line before it.
  const error = errors.find(({ code }) => code === "TAB_AS_INDENT") ?? errors[0];
  return error && { offset: error.pos[0], message: error.message.replace(" in YAML stream", "") };
}

/** Common slips, for which a parser's own message names a symptom. */
function slipIn(line: string): string | undefined {
  if (line.startsWith("```")) return "A Markdown fence was copied with it";
  return /(^ *|[:,-] *)\u00a0/.test(line) ? "A no-break space stands for a space" : undefined;
}
