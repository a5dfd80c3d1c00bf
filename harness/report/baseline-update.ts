// Edits a baseline's text by the line, because printing a parsed document anew moves some comments and drops others.
import { Document, isCollection, isScalar, isSeq, parseDocument, Scalar, visit } from "yaml";
import type { CheckResult, Report } from "../../specs/report.ts";
import { type BaselineEntry, fixedScopes, markResult, scopesOf } from "./baseline.ts";
import { type BaselineSource, parseBaselineSource } from "./baseline-read.ts";
import { logLine } from "./log-text.ts";
import { failsRun } from "./verdict.ts";

/** What a baseline starts as. */
export const EMPTY_BASELINE = `# Checks that are known to fail, as "ID: reason" or "ID: {reason: ..., flaky: true, scopes: [...]}".
# An entry with scopes excuses its check in those places only.
`;

export interface BaselineUpdate {
  text: string;
  /** The ids of the entries that are new. */
  added: string[];
  removed: string[];
  /** The ids of the entries that stay, with other scopes. Left out if there are none. */
  changed?: string[];
}

const PRINTING = { lineWidth: 0, nullStr: "", doubleQuotedAsJSON: true };

/** What a terminal or a CI would act on is escaped, which YAML allows only between double quotes. */
function printed(document: Document): string {
  visit(document, {
    Scalar(_key, node) {
      if (
        String(node.value)
          .split("\n")
          .some((line) => logLine(line) !== line)
      )
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  const text = document.toString(PRINTING);
  let [escaped, at] = ["", 0];
  visit(parseDocument(text), {
    Scalar(_key, { type, range }) {
      if (type !== Scalar.QUOTE_DOUBLE || !range) return;
      escaped += text.slice(at, range[0]) + logLine(text.slice(range[0], range[1]));
      at = range[1];
    },
  });
  return escaped + text.slice(at);
}

/** A scope on one line, quoted unless it is plainly words. */
function scopeNode(scope: string): Scalar {
  return Object.assign(new Scalar(scope), /^\w[\w /.-]*$/.test(scope) ? {} : { type: Scalar.QUOTE_DOUBLE });
}

/** The same baseline with each entry on lines of its own, and leaning on no other's anchor. Most are so already. */
function inBlockStyle(text: string, document: Document): string {
  const { contents } = document;
  if (!isCollection(contents) || contents.items.length === 0) {
    const [start, end] = contents?.range ?? [0, 0];
    return (text.slice(0, start) + text.slice(end)).trimEnd();
  }
  let changed = contents.flow;
  contents.flow = false;
  visit(document, {
    Alias(_key, alias) {
      changed = true;
      return document.createNode(alias.toJS(document));
    },
  });
  return changed ? printed(document) : text;
}

/** One entry that has scopes, with these in their place. Those that stay keep their comments. */
function withScopes(entry: string, scopes: readonly string[] | undefined): string {
  const document: Document = parseDocument(entry);
  visit(document, {
    Map(_key, fields) {
      const before = fields.get("scopes", true);
      if (!before) return;
      const nodes = new Map((isSeq(before) ? before.items : []).filter(isScalar).map((node) => [node.value, node]));
      const items = scopes?.map((scope) => nodes.get(scope) ?? scopeNode(scope));
      if (!items) fields.delete("scopes");
      else if (isSeq(before)) before.items = items;
      else fields.set("scopes", document.createNode(items));
      return visit.BREAK;
    },
  });
  return printed(document);
}

function newEntry(id: string, entry: BaselineEntry, inList: boolean): string {
  const scopes = entry.scopes?.map(scopeNode);
  if (inList) return printed(new Document([scopes ? { id, scopes } : id]));
  return printed(new Document({ [id]: scopes ? { scopes } : null }));
}

/** The number of the line on which each entry starts, counted from 0. */
function startsOf(lines: string[], first: number, indent: string, inList: boolean): number[] {
  // In a map, a list or a closing bracket may stand as far left as the key that it belongs to.
  const start = new RegExp(`^${indent}${inList ? "-(\\s|$)" : "[^\\s#\\]}-]"}`);
  return [...lines.keys()].filter((index) => index >= first && start.test(lines[index] ?? ""));
}

/** Gives each of these ids its entry's scopes, or removes it if it has no entry. */
function editBaseline(
  original: string,
  { document, baseline }: BaselineSource,
  edits: ReadonlyMap<string, BaselineEntry | undefined>,
): string {
  const text = inBlockStyle(original, document);
  const { contents } = parseDocument(text);
  const lines = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
  const documentEnd = lines.findIndex((line) => /^\.\.\.(\s|$)/.test(line));
  const tail = documentEnd < 0 ? [] : lines.splice(documentEnd);

  const before = isCollection(contents) ? text.slice(0, contents.range[0]).split("\n") : [...lines, ""];
  const indent = /^ */.exec(before.at(-1) ?? "")?.[0] ?? "";
  const indented = (entry: string) =>
    entry
      .split("\n")
      .slice(0, -1)
      .map((line) => line && indent + line);
  const starts = startsOf(lines, before.length - 1, indent, isSeq(contents));
  // A comment between entries belongs to neither, as it may head a whole section.
  const isBetween = (line: string) => line.search(/\S/) <= indent.length && /^\s*(#|$)/.test(line);

  const existing = [...baseline.keys()].flatMap((id, index) => {
    const own = lines.slice(starts[index], starts[index + 1]);
    if (!edits.has(id)) return own;
    const entry = edits.get(id);
    if (!entry) return own.filter(isBetween);
    const after = own.splice(own.findLastIndex((line) => !isBetween(line)) + 1);
    return [...indented(withScopes(own.join("\n"), entry.scopes)), ...after];
  });
  const added = [...edits].flatMap(([id, entry]) =>
    entry && !baseline.has(id) ? indented(newEntry(id, entry, isSeq(contents))) : [],
  );
  const lineEnd = original.includes("\r\n") ? "\r\n" : "\n";
  return [...lines.slice(0, starts[0]), ...existing, ...added, ...tail].map((line) => line + lineEnd).join("");
}

/** The entry that a check should have after this result. It is the very same object if nothing changes. */
function entryAfter(check: CheckResult, entry: BaselineEntry | undefined, strict?: boolean): BaselineEntry | undefined {
  const marked = markResult(check, new Map(entry && [[check.id, entry]]));
  if (marked.baseline?.state === "stale") return undefined;
  const isNew = failsRun(marked, strict);
  const found = isNew ? scopesOf(check) : [];
  if (!entry) return isNew ? { scopes: found } : undefined;
  if (!entry.scopes || check.status === "not-run") return entry;
  if (!found) return { ...entry, scopes: undefined };

  const fixed = entry.flaky ? [] : fixedScopes(check, entry.scopes);
  if (!isNew && fixed.length === 0) return entry;
  const scopes = [...new Set([...entry.scopes.filter((scope) => !fixed.includes(scope)), ...found])];
  return scopes.length > 0 ? { ...entry, scopes } : undefined;
}

/**
 * Adds to a baseline's text what fails the run, each check with the places where it failed, and removes what is now in
 * order. Reasons, comments, flaky entries and whatever the run did not reach all stay.
 */
export function updateBaseline(text: string, report: Report, file = "baseline"): BaselineUpdate {
  const source = parseBaselineSource(text, file);
  const { baseline } = source;
  const edits = new Map(
    report.checks
      .map((check) => [check.id, entryAfter(check, baseline.get(check.id), report.strict)] as const)
      .filter(([id, entry]) => entry !== baseline.get(id)),
  );
  const ids = [...edits.keys()];
  const changed = ids.filter((id) => baseline.has(id) && edits.get(id));
  return {
    text: edits.size > 0 ? editBaseline(text, source, edits) : text,
    added: ids.filter((id) => !baseline.has(id)),
    removed: ids.filter((id) => !edits.get(id)),
    ...(changed.length > 0 && { changed }),
  };
}
