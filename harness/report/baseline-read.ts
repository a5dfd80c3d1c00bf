import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { closest } from "fastest-levenshtein";
import { type Document, isCollection, isMap, isNode, isPair, isScalar, LineCounter, parseDocument } from "yaml";
import { REQUIREMENTS } from "../../specs/requirements/index.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import type { Baseline, BaselineEntry } from "./baseline.ts";

const FORMS =
  'Each entry is "ID: reason" or "ID: {reason: ..., flaky: true, scopes: [...]}". A list of ids will do as well.';
const SYNTAX = "Quote a reason that holds a colon or a #. Use plain spaces, not tabs or no-break spaces.";

/** A baseline with the YAML that it came from. Its entries are in the order of the document's items. */
export interface BaselineSource {
  document: Document;
  baseline: Baseline;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Splits `ID`, `{ID: value}` or `{id: ID, ...value}`. */
function idAndValue(item: unknown): [string, unknown] {
  if (typeof item === "string") return [item, null];
  if (isRecord(item)) {
    const { id, ...fields } = item;
    if (typeof id === "string") return [id, fields];
    const [only, ...others] = Object.entries(item);
    if (only && others.length === 0) return only;
  }
  throw new UserError("this entry does not name one check.", FORMS);
}

function checkId(id: string): void {
  const ids = REQUIREMENTS.map((requirement) => requirement.id);
  if (ids.includes(id)) return;
  throw new UserError(`no check has the id ${id}. Did you mean ${closest(id, ids)}?`, FORMS);
}

function scopesIn(value: unknown): string[] {
  const scopes = [value].flat();
  if (scopes.length === 0 || value === null) {
    throw new UserError("scopes is empty.", "Remove the entry, or remove scopes to excuse the whole check.");
  }
  if (scopes.every((scope) => typeof scope === "string")) return scopes;
  throw new UserError("a scope must be text.", "Quote a scope that holds a colon.");
}

/** `cutOff` is the end of the reason, which YAML took for a comment. */
function entryOf(value: unknown, cutOff: string): BaselineEntry {
  const fields = isRecord(value) ? value : value === "flaky" ? { flaky: true } : { reason: value };
  const { reason = null, flaky = false, scopes, ...rest } = fields;
  const [unknownField] = Object.keys(rest);
  if (unknownField !== undefined) throw new UserError(`an entry has no field ${unknownField}.`, FORMS);
  if (typeof flaky !== "boolean") throw new UserError("flaky must be true or false.", FORMS);
  if (reason !== null && typeof reason !== "string" && typeof reason !== "number") {
    throw new UserError("a reason must be text.", FORMS);
  }
  const text = `${reason ?? ""}${cutOff}`.trim();
  return { ...(text && { reason: text }), flaky, ...(scopes !== undefined && { scopes: scopesIn(scopes) }) };
}

/** The node that holds the reason, in any form of an entry. */
function reasonNode(item: unknown): unknown {
  if (isPair(item)) return isMap(item.value) ? item.value.get("reason", true) : item.value;
  if (!isMap(item)) return undefined;
  return item.has("id") ? item.get("reason", true) : reasonNode(item.items[0]);
}

/** In "see ticket #12" the # is a part of the reason. Only with a space after it does a # start a comment. */
function cutOffReason(item: unknown, text: string): string {
  const node = reasonNode(item);
  if (!isScalar(node) || node.type !== "PLAIN" || !node.range) return "";
  return /^[ \t]*#[^\s#].*?(?=[ \t]#\s|$)/m.exec(text.slice(node.range[1]).split("\n", 1)[0] ?? "")?.[0] ?? "";
}

export function parseBaselineSource(text: string, file: string): BaselineSource {
  const lineCounter = new LineCounter();
  const refuse = (offset: number | undefined, problem: string, hint?: string) =>
    new UserError(`${file}:${lineCounter.linePos(offset ?? 0).line}: ${problem}`, hint);

  const document: Document = parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  const { contents, errors } = document;
  if (errors[0]) throw refuse(errors[0].pos[0], errors[0].message, `${FORMS}\n${SYNTAX}`);
  if (!isCollection(contents) && document.toJS() !== null) {
    throw refuse(contents?.range?.[0], "a baseline is a map or a list of check ids.", FORMS);
  }

  const baseline = new Map<string, BaselineEntry>();
  const plain = (node: unknown): unknown => (isNode(node) ? node.toJS(document) : node);
  for (const item of isCollection(contents) ? contents.items : []) {
    const start = isPair(item) ? item.key : item;
    try {
      const [id, value] = isPair(item) ? [String(plain(item.key)), plain(item.value)] : idAndValue(plain(item));
      checkId(id);
      if (baseline.has(id)) throw new UserError(`${id} is listed twice.`, "Keep one of the two.");
      baseline.set(id, entryOf(value, cutOffReason(item, text)));
    } catch (error) {
      const hint = error instanceof UserError ? error.hint : undefined;
      throw refuse(isNode(start) ? start.range?.[0] : 0, messageOf(error), hint);
    }
  }
  return { document, baseline };
}

/** Reads the text of a baseline. `file` names it in errors. */
export function parseBaseline(text: string, file = "baseline"): Baseline {
  return parseBaselineSource(text, file).baseline;
}

export async function readBaselineText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw new UserError(`Cannot read the baseline ${file}: ${error.message}`);
    throw new UserError(`The baseline ${file} does not exist.`, "Add --update-baseline to create it.");
  });
  if (!isUtf8(bytes)) throw new UserError(`${file} is not UTF-8 text.`, "Save it as UTF-8.");
  // The parser would take a file whose lines end in CR alone for one long comment.
  return new TextDecoder().decode(bytes).replace(/\r(?!\n)/g, "\n");
}

export async function readBaseline(file: string): Promise<Baseline> {
  return parseBaseline(await readBaselineText(file), file);
}
