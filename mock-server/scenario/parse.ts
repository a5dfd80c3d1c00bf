// YAML, and JSON as a part of it, with the line of every value.
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf } from "../../specs/user-error.ts";
import type { Segments } from "../json.ts";

type Parsed = { value: unknown; lineOf(segments: Segments): number } | { errors: { line: number; message: string }[] };

const MAX_ALIASES = 1000;
const TOO_DEEP = "is nested too deeply";

export function parseScenario(text: string, json: boolean): Parsed {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line || 1;
  const source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  try {
    const document = parseDocument(source, {
      lineCounter,
      schema: json ? "json" : "core",
      merge: true,
      prettyErrors: false,
      logLevel: "error",
    });
    const [syntax] = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
    // After one error of syntax, the others are mostly its echoes.
    const faults = syntax ? [{ offset: syntax.pos[0], message: explain(syntax, source, json) }] : misreadings(document);
    const errors = faults.map(({ offset, message }) => ({ line: lineAt(offset), message }));
    if (errors.length > 0) return { errors };
    if (document.contents === null) return { errors: [{ line: 1, message: "is empty" }] };
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    return { value, lineOf: (segments) => lineAt(offsetOf(document, segments)) };
  } catch (error) {
    return { errors: [{ line: 1, message: error instanceof RangeError ? TOO_DEEP : messageOf(error) }] };
  }
}

function explain({ code, message, pos: [offset] }: YAMLError, source: string, json: boolean): string {
  if (code === "MULTIPLE_DOCS") return "has a second document, and a scenario is only one";
  if (code === "RESOURCE_EXHAUSTION") return TOO_DEEP;
  const [near = ""] = source.slice(offset, offset + 40).split("\n");
  const cause = near.includes("\u00a0")
    ? "A no-break space stands for a space"
    : message.replace(" in YAML stream", "");
  return `is not valid ${json ? "JSON" : "YAML"}: ${cause}${near && `, at ${JSON.stringify(near)}`}`;
}

/** What is valid YAML and yet not what its writer meant. */
function misreadings(document: Document): { offset: number; message: string }[] {
  const found: { offset: number; message: string }[] = [];
  const anchors = new Set<string | undefined>();
  const report = (node: Node, message: string) => void found.push({ offset: node.range?.[0] ?? 0, message });
  visit(document, {
    Value: (_, { anchor }) => void anchors.add(anchor),
    Alias(_, alias) {
      if (!anchors.has(alias.source)) report(alias, `has no anchor &${alias.source} before its alias`);
    },
    Pair(_, { key, value }) {
      if (isCollection(key)) {
        report(key, "has a key that is not text: put a value that starts with {{ in quotes");
        return visit.SKIP;
      }
      if (isScalar(key) && value === null) {
        report(
          key,
          `has a key ${JSON.stringify(key.value)} with no value: between { and }, put text with a comma in quotes`,
        );
      }
      return undefined;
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
