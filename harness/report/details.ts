import type { CheckResult, Exchange, Finding } from "../../specs/report.ts";
import { printable } from "../text/words.ts";
import { linesOf, logLine, pasteable } from "./log-text.ts";

/** One labelled part of what a check found, in printable lines. */
export interface Detail {
  label: string;
  lines: string[];
}

export function findingLine({ file, line, path, message }: Finding): string {
  return printable([line === undefined ? `${file}:` : `${file}:${line}:`, path, message].filter(Boolean).join(" "));
}

function exchangeLines({ request, response }: Exchange): string[] {
  return [...linesOf(request).map((line) => `> ${line}`), ...linesOf(response).map((line) => `< ${line}`)];
}

/** What a check saw, in the order that every format shows it. */
export function evidenceOf(check: CheckResult): Detail[] {
  const text = (label: string, value?: string) => (value === undefined ? [] : [{ label, lines: linesOf(value) }]);
  return [
    ...text("input", check.counterexample),
    ...text("expected", check.expected),
    ...text("actual", check.actual),
    ...(check.exchanges ?? []).map((exchange) => ({ label: "exchange", lines: exchangeLines(exchange) })),
    ...(check.findings?.length ? [{ label: "findings", lines: check.findings.map(findingLine) }] : []),
  ];
}

export function requirementOf({ requirement }: CheckResult): Detail[] {
  return requirement ? [{ label: "requirement", lines: linesOf(requirement) }] : [];
}

export function repeatOf({ repeat }: CheckResult): Detail[] {
  return repeat ? [{ label: "repeat", lines: [pasteable(repeat)] }] : [];
}

/** What the baseline says of a check, if it lists it. It is foreign text. */
export function baselineNote({ baseline }: CheckResult): string | undefined {
  if (!baseline) return undefined;
  const listed = baseline.state === "flaky" ? "Listed in the baseline as flaky" : "Listed in the baseline";
  return baseline.reason ? `${listed}: ${baseline.reason}` : `${listed}.`;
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
