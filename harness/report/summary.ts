import type { CheckResult, Profile, Report } from "../../specs/report.ts";
import { BY_URGENCY, GRADES, type Grade, withGrade } from "./grade.ts";
import { linesOf, logLine } from "./log-text.ts";

export interface Coverage {
  profile: Profile;
  checks: CheckResult[];
  ran: number;
}

export function coverageOf({ checks: all }: Report): Coverage[] {
  return [...new Set(all.map(({ profile }) => profile))].map((profile) => {
    const checks = all.filter((check) => check.profile === profile);
    return { profile, checks, ran: checks.length - withGrade(checks, "not-run").length };
  });
}

/** Each grade that occurs, with a phrase such as "2 warnings". */
export function countsOf(checks: readonly CheckResult[]): { grade: Grade; count: number; phrase: string }[] {
  return BY_URGENCY.flatMap((grade) => {
    const count = withGrade(checks, grade).length;
    return count > 0 ? [{ grade, count, phrase: GRADES[grade].phrase(count) }] : [];
  });
}

/** All the counts of a run, what the filter left out included. */
export function tally({ checks, filteredOut }: Report): string {
  const phrases = countsOf(checks).map(({ phrase }) => phrase);
  if (filteredOut) phrases.push(`${filteredOut} left out by --only or --skip`);
  return phrases.join(", ") || "no checks";
}

/** The verdict as a heading says it. */
export function verdictName({ verdict, error }: Report): string {
  return error ? "could not test" : verdict;
}

/** The cause and the next step, as lines that are safe in a log. */
export function errorLines({ message, hint }: NonNullable<Report["error"]>): string[] {
  return [message, ...(hint ? [hint] : [])].flatMap(linesOf).map(logLine);
}

/** Why the run shows less than it was asked to, if it does. With an error, it is foreign text. */
export function shortfall({ lacking, checks, error }: Report): string | undefined {
  if (error) return `Could not test: ${errorLines(error).join(" ")}`;
  if (lacking?.length) return `Not every check could run in ${lacking.join(", ")}, which --require names.`;
  return checks.every(({ status }) => status === "not-run") ? "No check ran, so nothing was shown." : undefined;
}

/** The sentences that qualify the verdict: what it covers, and what decided it where the counts do not tell. */
export function verdictNotes(report: Report): string[] {
  const coverage = coverageOf(report);
  const covered = coverage
    .filter(({ ran }) => ran > 0)
    .map(({ profile, ran, checks }) => (ran < checks.length ? `${profile} (${ran} of ${checks.length})` : profile));
  const untouched = coverage.filter(({ ran }) => ran === 0).map(({ profile }) => profile);
  const runs = Math.max(1, ...report.checks.map(({ repeats }) => repeats?.runs ?? 1));
  return [
    covered.length > 0 && `Covered${report.filteredOut ? ", as far as selected" : ""}: ${covered.join(", ")}.`,
    untouched.length > 0 && `Not covered: ${untouched.join(", ")}.`,
    // What a page was not held to bears on every check, and no count shows it.
    ...report.checks.map(({ profile, status, message }) => profile === "client" && status === "pass" && message),
    runs > 1 && `The checks ran ${runs} times.`,
    report.strict && withGrade(report.checks, "warn").length > 0 && "Warnings fail the run under --strict.",
    shortfall(report),
  ].filter((note) => typeof note === "string");
}

function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** How long the run took and, where chance has a part in it, its seed. */
export function runFacts({ subject, seed, durationMs, error }: Report): string {
  return subject?.kind === "files" || error ? duration(durationMs) : `${duration(durationMs)}, seed ${seed}`;
}
