import { printable } from "../../specs/printable.ts";
import type { CheckResult, Exchange, Finding } from "../../specs/report.ts";
import { plural } from "../text/words.ts";
import { newPartOf } from "./grade.ts";
import { linesOf, logLine, pasteable } from "./log-text.ts";

const MOST_PLACES = 20;

/** One labelled part of what a check found, in printable lines. Without any, it is not shown. */
export interface Detail {
  label: string;
  lines: string[];
}

export function detail(label: string, foreign: string | undefined): Detail {
  return { label, lines: foreign === undefined ? [] : linesOf(foreign) };
}

export function findingLine({ file, line, path, message }: Finding): string {
  return printable([line === undefined ? `${file}:` : `${file}:${line}:`, path, message].filter(Boolean).join(" "));
}

function exchangeLines({ request, response: whole }: Exchange, isBrief: boolean): string[] {
  // A framework's error page is mostly tags.
  const response = isBrief ? whole.replace(/(?<=\n\n)<!doctype html.*/is, (page) => page.replace(/\s+/g, " ")) : whole;
  return [...linesOf(request).map((line) => `> ${line}`), ...linesOf(response).map((line) => `< ${line}`)];
}

/** How often a check failed under `--repeat`. */
function runsOf({ repeats }: CheckResult): string | undefined {
  if (!repeats || repeats.runs < 2) return undefined;
  const { runs, failures } = repeats;
  return failures > 0 ? `failed ${failures} of ${runs} runs` : `passed ${runs} of ${runs} runs`;
}

function listed(places: string[]): string[] {
  const more = places.length > MOST_PLACES ? [`and ${plural(places.length - MOST_PLACES, "other place")}`] : [];
  return [...places.slice(0, MOST_PLACES).map(printable), ...more];
}

/** Where a check failed, with the places that the baseline names apart. Findings say their own places. */
function placesOf({ breaches = [], findings, message: said }: CheckResult): Detail[] {
  const fresh = findings?.length ? [] : breaches.filter(({ known }) => !known);
  const where = fresh.map(({ scope, message }) => (message === said ? scope : `${scope}: ${message}`));
  return [
    { label: "where", lines: listed(where) },
    { label: "known", lines: listed(breaches.flatMap(({ scope, known }) => (known ? scope : []))) },
  ];
}

/** What a check saw, in the order that every format shows it. A brief account leaves out the places. */
export function evidenceOf(whole: CheckResult, isBrief = false): Detail[] {
  const check = newPartOf(whole);
  return [
    detail("runs", runsOf(check)),
    detail("input", check.counterexample),
    detail("expected", check.expected),
    detail("actual", check.actual),
    detail("timeline", check.timeline),
    ...(check.exchanges ?? []).map((exchange) => ({ label: "exchange", lines: exchangeLines(exchange, isBrief) })),
    detail("output", check.output),
    { label: "findings", lines: check.findings?.map(findingLine) ?? [] },
    ...(isBrief ? [] : placesOf(check)),
  ];
}

export function repeatOf(check: CheckResult): string | undefined {
  const { repeat } = newPartOf(check);
  return repeat ? pasteable(repeat) : undefined;
}

/** What the baseline says of a check, if it lists it. It is foreign text. */
export function baselineNote({ baseline }: CheckResult): string | undefined {
  if (!baseline) return undefined;
  const note = baseline.state === "flaky" ? "Listed in the baseline as flaky" : "Listed in the baseline";
  return baseline.reason ? `${note}: ${baseline.reason}` : `${note}.`;
}

/** In one line, how often a known failure showed and, unless it is brief, where. It is foreign text. */
export function extentOf(check: CheckResult, isBrief = false): string {
  const scopes = listed(check.breaches?.map(({ scope }) => scope) ?? []).join(", ");
  return [!isBrief && scopes && `at ${scopes}`, runsOf(check)].filter(Boolean).join("; ");
}

export const LABEL_WIDTH = "requirement  ".length;

/** Lays details out in two columns, as lines that are safe in a log. */
export function inColumns(details: readonly Detail[], paintLabel = (label: string) => label): string[] {
  return details.flatMap(({ label, lines }) =>
    lines.map((line, index) => paintLabel((index === 0 ? label : "").padEnd(LABEL_WIDTH)) + logLine(line)),
  );
}

/** All there is to say about a check, as plain lines. */
export function explanation(check: CheckResult): string[] {
  return inColumns([detail("requirement", check.requirement), ...evidenceOf(check), detail("repeat", repeatOf(check))]);
}
