// YAML, and JSON as a part of it, with the line of every value.
import { type Document, isCollection, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { messageOf } from "../../specs/user-error.ts";
import type { Segments } from "../json.ts";

type Parsed = { value: unknown; lineOf(segments: Segments): number } | { errors: { line: number; message: string }[] };

const MAX_ALIASES = 1000;

export function parseScenario(text: string, json: boolean): Parsed {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line || 1;
  try {
    const document = parseDocument(text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"), {
      lineCounter,
      schema: json ? "json" : "core",
      merge: true,
      prettyErrors: false,
      logLevel: "error",
    });
    const faults = [...document.errors, ...document.warnings].map(({ pos, message, code }) => ({
      offset: pos[0],
      message: code === "MULTIPLE_DOCS" ? "A second document begins here, and a scenario is only one" : message,
    }));
    const errors = [...faults, ...misreadings(document)].map(({ offset, message }) => ({
      line: lineAt(offset),
      message,
    }));
    if (errors.length > 0) return { errors };
    if (document.contents === null) return { errors: [{ line: 1, message: "is empty" }] };
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    return { value, lineOf: (segments) => lineAt(offsetOf(document, segments)) };
  } catch (error) {
    return { errors: [{ line: 1, message: error instanceof RangeError ? "is nested too deeply" : messageOf(error) }] };
  }
}

/** What is valid YAML and yet not what its writer meant. */
function misreadings(document: Document): { offset: number; message: string }[] {
  const found: { offset: number; message: string }[] = [];
  const anchors = new Set<string | undefined>();
  visit(document, {
    Value(_, { anchor }) {
      anchors.add(anchor);
    },
    Alias(_, { source, range }) {
      if (!anchors.has(source))
        found.push({ offset: range?.[0] ?? 0, message: `No anchor &${source} comes before this alias` });
    },
    Pair(_, { key }) {
      if (!isCollection(key)) return;
      found.push({
        offset: key.range?.[0] ?? 0,
        message: "A key must be text. Put a value that starts with {{ in quotes",
      });
    },
  });
  return found;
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
