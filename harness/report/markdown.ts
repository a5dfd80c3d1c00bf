import type { CheckResult, Report } from "../../specs/report.ts";
import { plural } from "../text/words.ts";
import { baselineNote, detail, evidenceOf, extentOf, inColumns, repeatOf } from "./details.ts";
import { GRADES, gradeOf, headline, notRunGroups, type Problem, problemsOf, withGrade } from "./grade.ts";
import { logLine } from "./log-text.ts";
import { countsOf, coverageOf, errorLines, runFacts, tally, verdictName, verdictNotes } from "./summary.ts";

const VERDICT_MARKS = { conforms: "✅", fails: "❌", incomplete: "⚠️" };
// GitHub drops a step summary of over 1 MiB.
const EVIDENCE_BYTES = 600_000;

// Foreign text only ever stands in code, the one place where no renderer finds tags, links or mentions.
function fenceFor(text: string, shortest: number): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  return "`".repeat(Math.max(shortest, longestRun + 1));
}

function code(foreign: string): string {
  const text = logLine(foreign);
  const fence = fenceFor(text, 1);
  return fence.length > 1 || !text ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

function codeBlock(language: string, text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function cut(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return `${Buffer.from(text).toString("utf8", 0, bytes)}\n(cut short: the other formats have the rest)`;
}

function problemSection({ check, alsoBroke, heldUp }: Problem, bytes: number): string[] {
  const details = [detail("problem", headline(check)), detail("requirement", check.requirement), ...evidenceOf(check)];
  const repeat = repeatOf(check);
  return [
    `### ${GRADES[gradeOf(check)].label} ${code(check.id)} (${check.level.toUpperCase()}, ${check.profile})`,
    codeBlock("text", cut(inColumns(details).join("\n"), bytes)),
    ...(alsoBroke.length > 0 ? [`The same cause broke ${alsoBroke.map(code).join(", ")}.`] : []),
    ...(heldUp.length > 0 ? [`It keeps ${plural(heldUp.length, "check")} from running.`] : []),
    ...(repeat ? [codeBlock("sh", repeat)] : []),
  ];
}

function knownItem(check: CheckResult): string {
  return `- ${code(check.id)}: ${[baselineNote(check) ?? "", extentOf(check)].filter(Boolean).map(code).join(" ")}`;
}

function coverageTable(report: Report): string {
  const rows = coverageOf(report).map(({ profile, checks, ran }) => {
    const results = countsOf(checks).map(({ phrase }) => phrase);
    return `| ${profile} | ${ran} of ${checks.length} | ${results.join(", ")} |`;
  });
  return ["| Profile | Ran | Results |", "| --- | --- | --- |", ...rows].join("\n");
}

function folded(summary: string, items: string[]): string[] {
  return items.length > 0 ? [`<details><summary>${summary}</summary>`, items.join("\n"), "</details>"] : [];
}

/** GitHub-flavoured Markdown, for a step summary or a comment on a pull request. */
export function toMarkdown(report: Report): string {
  const { checks, subject, verdict, error } = report;
  if (error)
    return `## ❌ UCL conformance: ${verdictName(report)}\n\n${codeBlock("text", errorLines(error).join("\n"))}\n`;
  const problems = problemsOf(checks);
  const known = withGrade(checks, "known").map(knownItem);
  const notRun = [...notRunGroups(checks)].map(([reason, ids]) => `- ${code(reason)}\n  - ${ids.map(code).join(", ")}`);
  const passed = withGrade(checks, "pass").map(({ id }) => `- ${code(id)}`);
  const blocks = [
    `## ${VERDICT_MARKS[verdict]} UCL conformance: ${verdict}`,
    `${subject ? `${code(subject.name)}: ` : ""}${tally(report)} (${runFacts(report)}).`,
    verdictNotes(report).join(" "),
    coverageTable(report),
    ...problems.flatMap((problem) => problemSection(problem, Math.floor(EVIDENCE_BYTES / problems.length))),
    ...(known.length > 0 ? ["### Known failures", known.join("\n")] : []),
    ...folded("Not run", notRun),
    ...folded("Passed", passed),
  ];
  return `${blocks.join("\n\n")}\n`;
}
