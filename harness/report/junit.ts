import type { CheckResult, Report } from "../../specs/report.ts";
import { baselineNote, explanation } from "./details.ts";
import { gradeOf, headline } from "./grade.ts";
import { logLine } from "./log-text.ts";
import { type Markup, markup } from "./markup.ts";
import { coverageOf, shortfall, verdictName } from "./summary.ts";
import { failsRun } from "./verdict.ts";

interface TestCase {
  name: string;
  ms: number;
  /** The element that says how the case ended. A pass has none. */
  ending?: "failure" | "error" | "skipped" | "system-out";
  message?: string;
  body?: string;
}

function caseOf(check: CheckResult, strict?: boolean): TestCase {
  const base = { name: check.id, ms: check.durationMs ?? 0 };
  const message = headline(check);
  const body = (first: string) => [logLine(first), ...explanation(check)].join("\n");
  if (failsRun(check, strict)) return { ...base, ending: "failure", message, body: body(message) };
  switch (gradeOf(check)) {
    case "not-run":
      return { ...base, ending: "skipped", message };
    case "known":
      return { ...base, ending: "skipped", message: `Known failure. ${baselineNote(check)}`, body: body(message) };
    case "warn":
      return { ...base, ending: "system-out", body: body(`Warning: ${message}`) };
    default:
      return base;
  }
}

const seconds = (ms: number) => (ms / 1000).toFixed(3);

const count = (cases: TestCase[], ending: TestCase["ending"]) => cases.filter((item) => item.ending === ending).length;

/** Those that the root may have too: Jenkins's schema refuses `skipped` there. */
function counts(cases: TestCase[]): Markup {
  return markup`tests="${cases.length}" failures="${count(cases, "failure")}" errors="${count(cases, "error")}"`;
}

/** Each ending has a body, since GitLab shows nothing else. */
function caseElement(suite: string, { name, ms, ending, message, body }: TestCase): Markup {
  const attribute = message !== undefined && markup` message="${logLine(message)}"`;
  const content = ending && markup`\n      <${ending}${attribute}>${body ?? logLine(message ?? "")}</${ending}>\n    `;
  return markup`    <testcase classname="${suite}" name="${name}" time="${seconds(ms)}">${content}</testcase>\n`;
}

/** JUnit XML, with a suite for each profile. It is red exactly when the run is. */
export function toJUnit(report: Report): string {
  const suites = coverageOf(report).map(({ profile, checks }): [string, TestCase[]] => [
    profile,
    checks.map((check) => caseOf(check, report.strict)),
  ]);
  if (report.verdict === "incomplete") {
    suites.push(["run", [{ name: verdictName(report), ms: 0, ending: "error", message: shortfall(report) }]]);
  }
  const elements = suites.map(([name, cases]) => {
    const time = seconds(cases.reduce((sum, { ms }) => sum + ms, 0));
    return markup`  <testsuite name="${name}" ${counts(cases)} skipped="${count(cases, "skipped")}" time="${time}">
    <properties><property name="seed" value="${report.seed}"/></properties>
${cases.map((item) => caseElement(name, item))}  </testsuite>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ucl-conformance" ${counts(suites.flatMap(([, cases]) => cases))} time="${seconds(report.durationMs)}">
${elements}</testsuites>\n`.text;
}
