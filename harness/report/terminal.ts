import picocolors from "picocolors";
import type { CheckResult, Report, Subject } from "../../specs/report.ts";
import { plural } from "../text/words.ts";
import { baselineNote, evidenceOf, extentOf, inColumns, LABEL_WIDTH, repeatOf, requirementOf } from "./details.ts";
import { gradeOf, headline, LABELS, notRunGroups, type Problem, problemsOf, withGrade } from "./grade.ts";
import { linesOf, logLine } from "./log-text.ts";
import { countsOf, runFacts, tally, verdictNotes } from "./summary.ts";

export interface TerminalStyle {
  color?: boolean;
  /** The width at which prose wraps. Evidence and commands never do. */
  columns?: number;
}

const GRADE_COLORS = {
  fail: "red",
  stale: "red",
  warn: "yellow",
  known: "magenta",
  pass: "green",
  "not-run": "dim",
} as const;
const VERDICT_COLORS = { conforms: "green", fails: "red", incomplete: "yellow" } as const;
const LIST_COLUMNS = 100;

const paints = (style: TerminalStyle) => picocolors.createColors(style.color ?? false);
const indented = (lines: string[], indent = "  ") => lines.map((line) => `${indent}${line}`.trimEnd());

function wrapped(text: string, width = Number.POSITIVE_INFINITY): string[] {
  return linesOf(text).flatMap((line) => {
    const rows: string[] = [];
    for (const word of line.split(" ")) {
      const last = rows.at(-1);
      if (last !== undefined && last.length + word.length < width) rows[rows.length - 1] = `${last} ${word}`;
      else rows.push(word);
    }
    return rows.map(logLine);
  });
}

function prose(text: string, indent: number, { columns }: TerminalStyle): string[] {
  return text ? indented(wrapped(text, columns && columns - indent), " ".repeat(indent)) : [];
}

export function startLine(subject: Subject, seed: number, count: number, style: TerminalStyle): string {
  const what = `${plural(count, "check")} on ${paints(style).bold(logLine(subject.name))}`;
  return subject.kind === "files" ? what : `seed ${seed}: ${what}`;
}

export function resultLine(check: CheckResult, style: TerminalStyle): string {
  const grade = gradeOf(check);
  return `${paints(style)[GRADE_COLORS[grade]](LABELS[grade].padEnd(5))} ${logLine(check.id)}`;
}

/** One line for the checks of a topic, under the most urgent of their grades. `width` is that of the longest topic. */
export function topicLine(topic: string, checks: CheckResult[], width: number, style: TerminalStyle): string {
  const counts = countsOf(checks);
  const grade = counts[0]?.grade ?? "not-run";
  const label = paints(style)[GRADE_COLORS[grade]](LABELS[grade].padEnd(LABELS["not-run"].length));
  return `${label} ${logLine(topic).padEnd(width)}  ${counts.map(({ phrase }) => phrase).join(", ")}`;
}

function problemBlock({ check, alsoBroke }: Problem, style: TerminalStyle): string[] {
  const { bold, dim } = paints(style);
  const title = `${bold(resultLine(check, style))} ${dim(`(${check.level.toUpperCase()}, ${check.profile})`)}`;
  const top = [title, ...prose(headline(check), 2, style)];
  if (gradeOf(check) === "stale") return [...top, ...prose(baselineNote(check) ?? "", 2, style).map(dim)];

  const margin = LABEL_WIDTH + 2;
  const requirement = requirementOf(check).map(({ label, lines }) => ({
    label,
    lines: wrapped(lines.join(" "), style.columns && style.columns - margin),
  }));
  const others = wrapped(alsoBroke.join(", "), (style.columns ?? LIST_COLUMNS) - margin);
  const sameCause = alsoBroke.length > 0 ? [{ label: "same cause", lines: others }] : [];
  const details = [...requirement, ...evidenceOf(check), ...sameCause, ...repeatOf(check)];
  return [...top, ...indented(inColumns(details, dim))];
}

function knownBlock(check: CheckResult, style: TerminalStyle): string[] {
  const note = [extentOf(check), baselineNote(check) ?? ""]
    .flatMap((text) => prose(text, 2, style))
    .map(paints(style).dim);
  return [resultLine(check, style), ...prose(check.sameCauseAs ? "" : headline(check), 2, style), ...note];
}

function notRunBlock(reason: string, ids: string[], style: TerminalStyle): string[] {
  const list = prose(ids.join(", "), 2, { columns: style.columns ?? LIST_COLUMNS });
  return [...prose(`${ids.length} not run: ${reason}`, 0, style), ...list.map(paints(style).dim)];
}

function verdictBlock(report: Report, style: TerminalStyle): string[] {
  const paint = paints(style);
  const verdict = paint.bold(paint[VERDICT_COLORS[report.verdict]](report.verdict));
  const counts = prose(`${report.verdict}: ${tally(report)} (${runFacts(report)})`, 2, style).join("\n");
  return [counts.trimStart().replace(report.verdict, verdict), ...prose(verdictNotes(report).join(" "), 2, style)];
}

/** The end of a run's output. What matters most comes last, where the reader is. */
export function toText(report: Report, style: TerminalStyle = {}): string {
  const blocks = [
    ...[...notRunGroups(report.checks)].map(([reason, ids]) => notRunBlock(reason, ids, style)),
    withGrade(report.checks, "known").flatMap((check) => knownBlock(check, style)),
    ...problemsOf(report.checks)
      .sort((a, b) => Number(b.check.status === "warn") - Number(a.check.status === "warn"))
      .map((problem) => problemBlock(problem, style)),
    verdictBlock(report, style),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? [`${lines.join("\n")}\n`] : [])).join("\n");
}
