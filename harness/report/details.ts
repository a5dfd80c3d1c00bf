import { printable } from "../../specs/printable.ts";
import type { CheckResult, Exchange, Finding } from "../../specs/report.ts";
import { plural } from "../text/words.ts";
import { newPartOf } from "./grade.ts";
import { linesOf, logLine, pasteable } from "./log-text.ts";

const MOST_PLACES = 20;

/** One labelled part of what a check found, in printable lines. */
export interface Detail {
  label: string;
  lines: string[];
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
export function runsOf({ repeats }: CheckResult): string | undefined {
  if (!repeats || repeats.runs < 2) return undefined;
  const { runs, failures } = repeats;
  return failures > 0 ? `failed ${failures} of ${runs} runs` : `passed ${runs} of ${runs} runs`;
}

function places(label: string, all: string[]): Detail[] {
  const more = all.length > MOST_PLACES ? [`and ${plural(all.length - MOST_PLACES, "other place")}`] : [];
  return all.length > 0 ? [{ label, lines: [...all.slice(0, MOST_PLACES).map(printable), ...more] }] : [];
}

/** Where a check failed, with the places that the baseline names apart. Findings say their own places. */
function placesOf(check: CheckResult): Detail[] {
  const { breaches = [], findings, message: said } = newPartOf(check);
  const fresh = findings?.length ? [] : breaches.filter(({ known }) => !known);
  return [
    ...places(
      "where",
      fresh.map(({ scope, message }) => (message === said ? scope : `${scope}: ${message}`)),
    ),
    ...places(
      "known",
      breaches.flatMap(({ scope, known }) => (known ? [scope] : [])),
    ),
  ];
}

/** What a check saw, in the order that every format shows it. A brief account leaves out the places. */
export function evidenceOf(whole: CheckResult, isBrief = false): Detail[] {
  const check = newPartOf(whole);
  const text = (label: string, value?: string) => (value === undefined ? [] : [{ label, lines: linesOf(value) }]);
  return [
    ...text("runs", runsOf(check)),
    ...text("input", check.counterexample),
    ...text("expected", check.expected),
    ...text("actual", check.actual),
    ...text("timeline", check.timeline),
    ...(check.exchanges ?? []).map((exchange) => ({ label: "exchange", lines: exchangeLines(exchange, isBrief) })),
    ...text("output", check.output),
    ...(check.findings?.length ? [{ label: "findings", lines: check.findings.map(findingLine) }] : []),
    ...(isBrief ? [] : placesOf(whole)),
  ];
}

export function requirementOf({ requirement }: CheckResult): Detail[] {
  return requirement ? [{ label: "requirement", lines: linesOf(requirement) }] : [];
}

export function repeatOf(check: CheckResult): Detail[] {
  const { repeat } = newPartOf(check);
  return repeat ? [{ label: "repeat", lines: [pasteable(repeat)] }] : [];
}

/** What the baseline says of a check, if it lists it. It is foreign text. */
export function baselineNote({ baseline }: CheckResult): string | undefined {
  if (!baseline) return undefined;
  const listed = baseline.state === "flaky" ? "Listed in the baseline as flaky" : "Listed in the baseline";
  return baseline.reason ? `${listed}: ${baseline.reason}` : `${listed}.`;
}

/** In one line, where and how often a known failure showed. It is foreign text. */
export function extentOf(check: CheckResult): string {
  const scopes = places("", check.breaches?.map(({ scope }) => scope) ?? []).map(({ lines }) => lines.join(", "));
  return [...scopes.map((list) => `at ${list}`), runsOf(check)].filter(Boolean).join("; ");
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
  return inColumns([...requirementOf(check), ...evidenceOf(check), ...repeatOf(check)]);
}
