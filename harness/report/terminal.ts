import picocolors from "picocolors";
import type { CheckResult, Report, Subject } from "../../specs/report.ts";
import { plural } from "../text/words.ts";
import {
  baselineNote,
  detail,
  evidenceOf,
  extentOf,
  findingLine,
  inColumns,
  LABEL_WIDTH,
  repeatOf,
} from "./details.ts";
import { GRADES, gradeOf, headline, notRunGroups, type Problem, problemsOf, weightOf, withGrade } from "./grade.ts";
import { linesOf, logLine } from "./log-text.ts";
import { countsOf, runFacts, tally, verdictNotes } from "./summary.ts";
import { failsRun } from "./verdict.ts";

export interface TerminalStyle {
  color?: boolean;
  /** The width at which prose wraps. Evidence and commands never do. */
  columns?: number;
  /** Shows every finding in full, with the lists of ids and of places. */
  verbose?: boolean;
}

const VERDICT_COLORS = { conforms: "green", fails: "red", incomplete: "yellow" } as const;
const LIST_COLUMNS = 100;
/** What the log of a run on a sidecar may take. The findings that do not fit get one line. */
const LINES = 120;
/** The line with the seed, and the blank ones around the topics. */
const OPENING_LINES = 3;
const TO_FIX_FIRST = 3;

export const topicOf = (id: string) => id.split(".", 1)[0] ?? id;
const listColumns = (style: TerminalStyle) => style.columns ?? LIST_COLUMNS;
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
  const { label, color } = GRADES[gradeOf(check)];
  return `${paints(style)[color](label.padEnd(5))} ${logLine(check.id)}`;
}

/** One line for the checks of a topic, under the most urgent of their grades. `width` is that of the longest topic. */
export function topicLine(topic: string, checks: CheckResult[], width: number, style: TerminalStyle): string {
  const counts = countsOf(checks);
  const { label, color } = GRADES[counts[0]?.grade ?? "not-run"];
  const painted = paints(style)[color](label.padEnd(GRADES["not-run"].label.length));
  return `${painted} ${logLine(topic).padEnd(width)}  ${counts.map(({ phrase }) => phrase).join(", ")}`;
}

const holdsUp = (problem: Problem) => (weightOf(problem) > 0 ? `holds up ${plural(weightOf(problem), "check")}` : "");

function problemBlock(problem: Problem, style: TerminalStyle): string[] {
  const { check, alsoBroke, heldUp } = problem;
  const { bold, dim } = paints(style);
  const about = [`(${check.level.toUpperCase()}, ${check.profile})`, holdsUp(problem)].filter(Boolean).join(" ");
  const top = [`${bold(resultLine(check, style))} ${dim(about)}`, ...prose(headline(check), 2, style)];
  if (gradeOf(check) === "stale") return [...top, ...prose(baselineNote(check) ?? "", 2, style).map(dim)];

  const inWords = (label: string, text: string, columns?: number) => ({
    label,
    lines: text ? wrapped(text, columns && columns - LABEL_WIDTH - 2) : [],
  });
  const list = (label: string, ids: string[]) => inWords(label, ids.join(", "), listColumns(style));
  const details = [
    inWords("requirement", linesOf(check.requirement ?? "").join(" "), style.columns),
    ...evidenceOf(check, !style.verbose),
    ...(style.verbose ? [list("same cause", alsoBroke), list("not run", heldUp)] : []),
    detail("repeat", repeatOf(check)),
  ];
  return [...top, ...indented(inColumns(details, dim))];
}

/** On a terminal it is cut to one row. */
function problemLine(problem: Problem, { columns = 2 * LIST_COLUMNS, color }: TerminalStyle): string {
  const { check } = problem;
  const { expected, actual } = check;
  const got = actual && !headline(check).includes(actual) && `got ${actual}`;
  const more = [expected && `expected ${expected}`, got, holdsUp(problem)].filter(Boolean);
  const said = logLine(`${headline(check)}${more.length > 0 ? ` (${more.join("; ")})` : ""}`);
  const room = Math.max(20, columns - resultLine(check, {}).length - 2);
  return `${resultLine(check, { color })}  ${said.length > room ? `${said.slice(0, room - 1)}…` : said}`;
}

/** After a 5xx or no reply at all, the output says more than any one line could. */
const hasCrashed = ({ check }: Problem) =>
  Boolean(check.output) && /^[5(]/.test(check.exchanges?.at(-1)?.response ?? "");

/** The first is in full however long it is. Then crashes are, and then the others, as far as they fit. */
function problemBlocks(problems: Problem[], room: number, style: TerminalStyle): string[][] {
  const full = new Map<Problem, string[]>();
  let left = room - problems.length - 2;
  for (const problem of new Set([...problems.slice(0, 1), ...problems.filter(hasCrashed), ...problems])) {
    const block = problemBlock(problem, style);
    // It takes the place of its one line, and may need a blank one on each side.
    if (full.size > 0 && block.length + 1 > left) continue;
    left -= block.length + 1;
    full.set(problem, block);
  }
  const blocks: string[][] = [];
  for (const [at, problem] of problems.entries()) {
    const joinsLast = !full.has(problem) && !full.has(problems[at - 1] as Problem);
    if (joinsLast) blocks.at(-1)?.push(problemLine(problem, style));
    else blocks.push(full.get(problem) ?? [problemLine(problem, style)]);
  }
  return full.size < problems.length ? [...blocks, [paints(style).dim("--verbose shows each in full.")]] : blocks;
}

function knownBlock(check: CheckResult, style: TerminalStyle): string[] {
  const notes = [extentOf(check, !style.verbose), baselineNote(check) ?? ""];
  const note = notes.flatMap((text) => prose(text, 2, style)).map(paints(style).dim);
  return [resultLine(check, style), ...prose(check.sameCauseAs ? "" : headline(check), 2, style), ...note];
}

/** What a finding holds up is counted with it. */
function notRunBlock(checks: CheckResult[], problems: Problem[], style: TerminalStyle): string[] {
  const counted = new Set(problems.flatMap(({ heldUp }) => heldUp));
  return [...notRunGroups(checks.filter(({ id }) => !counted.has(id)))].flatMap(([reason, ids]) => [
    ...prose(`${ids.length} not run: ${reason}`, 0, style),
    ...prose(style.verbose ? ids.join(", ") : "", 2, { columns: listColumns(style) }).map(paints(style).dim),
  ]);
}

function fixFirstBlock(problems: Problem[], { strict }: Report, style: TerminalStyle): string[] {
  const first = problems.filter(({ check }) => failsRun(check, strict)).slice(0, TO_FIX_FIRST);
  const items = first.flatMap((problem, at) => {
    const name = [logLine(problem.check.id), holdsUp(problem)].filter(Boolean).join(", which ");
    const [finding] = problem.check.findings ?? [];
    const said = finding ? findingLine(finding) : linesOf(headline(problem.check))[0];
    const [top = "", ...rest] = prose(`${name}: ${said}`, 5, style);
    return [`  ${at + 1}. ${top.trimStart()}`, ...rest];
  });
  return first.length > 0 ? [paints(style).bold("Fix first"), ...items] : [];
}

function verdictBlock(report: Report, style: TerminalStyle): string[] {
  const paint = paints(style);
  const verdict = paint.bold(paint[VERDICT_COLORS[report.verdict]](report.verdict));
  const counts = prose(`${report.verdict}: ${tally(report)} (${runFacts(report)})`, 2, style).join("\n");
  return [counts.trimStart().replace(report.verdict, verdict), ...prose(verdictNotes(report).join(" "), 2, style)];
}

/** The end of a run's output: the causes, what is known or did not run, the verdict, and where to begin. */
export function toText(report: Report, style: TerminalStyle = {}): string {
  const problems = problemsOf(report.checks);
  const known = withGrade(report.checks, "known").flatMap((check) => knownBlock(check, style));
  const end = [
    notRunBlock(report.checks, problems, style),
    verdictBlock(report, style),
    fixFirstBlock(problems, report, style),
  ];
  const isBounded = report.subject?.kind === "sidecar" && !style.verbose;
  const topics = new Set(report.checks.flatMap(({ id, status }) => (status === "not-run" ? [] : topicOf(id))));
  const taken = OPENING_LINES + topics.size + end.flat().length + end.length;
  const room = isBounded ? LINES - taken : Number.POSITIVE_INFINITY;
  const blocks = [...problemBlocks(problems, room, style), known, ...end];
  return blocks.flatMap((lines) => (lines.length > 0 ? [`${lines.join("\n")}\n`] : [])).join("\n");
}
