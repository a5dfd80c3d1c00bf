import { type Document, isCollection, isSeq, parseDocument, visit } from "yaml";
import type { Report } from "../../specs/report.ts";
import { applyBaseline } from "./baseline.ts";
import { parseBaselineSource } from "./baseline-parse.ts";
import { failsRun } from "./verdict.ts";

/** What a baseline starts as. */
export const EMPTY_BASELINE = `# Checks that are known to fail, as "ID: reason" or "ID: {reason: ..., flaky: true}".\n`;

export interface BaselineUpdate {
  text: string;
  added: string[];
  removed: string[];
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
  return changed ? document.toString({ lineWidth: 0, nullStr: "" }) : text;
}

/** Edits by the line, because printing a parsed document anew moves some comments and drops others. */
function editEntries(text: string, keep: boolean[], added: string[]): string[] {
  const { contents } = parseDocument(text);
  const lines = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
  if (!isCollection(contents)) return [...lines, ...added.map((id) => `${id}:`)];

  const before = text.slice(0, contents.range[0]).split("\n");
  const indent = before.at(-1) ?? "";
  const documentEnd = lines.findIndex((line) => /^\.\.\.(\s|$)/.test(line));
  const tail = documentEnd < 0 ? [] : lines.splice(documentEnd);
  let entry = -1;
  const kept = lines.filter((line, index) => {
    const depth = line.search(/\S/);
    // A comment between entries stays, as it may head a whole section.
    if (index < before.length - 1 || depth < 0 || (line[depth] === "#" && depth <= indent.length)) return true;
    if (depth === indent.length && !/^\s*[}\]]/.test(line)) entry += 1;
    return keep[entry];
  });
  return [...kept, ...added.map((id) => indent + (isSeq(contents) ? `- ${id}` : `${id}:`)), ...tail];
}

/**
 * Adds to a baseline's text the checks that fail the run, and removes those that now pass. Reasons, comments, flaky
 * entries and the entries of checks that did not run all stay.
 */
export function updateBaseline(text: string, report: Report, file = "baseline"): BaselineUpdate {
  const { document, baseline } = parseBaselineSource(text, file);
  const failing = applyBaseline(report, baseline)
    .checks.filter((check) => failsRun(check, report.strict))
    .map(({ id }) => id);
  const added = failing.filter((id) => !baseline.has(id));
  const removed = failing.filter((id) => baseline.has(id));
  if (failing.length === 0) return { text, added, removed };

  const keep = [...baseline.keys()].map((id) => !removed.includes(id));
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = editEntries(inBlockStyle(text, document), keep, added);
  return { text: lines.map((line) => line + lineEnd).join(""), added, removed };
}
