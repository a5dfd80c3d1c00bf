import type { CheckResult } from "../../specs/report.ts";
import { plural } from "../text/words.ts";

/** What a result means once the baseline is applied, from the most urgent to the least. */
export const GRADES = {
  fail: { label: "FAIL", color: "red", phrase: (count: number) => `${count} failed` },
  stale: { label: "STALE", color: "red", phrase: (count: number) => `${count} stale in the baseline` },
  warn: { label: "WARN", color: "yellow", phrase: (count: number) => plural(count, "warning") },
  known: { label: "known", color: "magenta", phrase: (count: number) => plural(count, "known failure") },
  pass: { label: "pass", color: "green", phrase: (count: number) => `${count} passed` },
  "not-run": { label: "not run", color: "dim", phrase: (count: number) => `${count} not run` },
} as const;
export type Grade = keyof typeof GRADES;
export const BY_URGENCY = Object.keys(GRADES) as Grade[];

export function gradeOf({ status, baseline }: CheckResult): Grade {
  if (baseline?.state === "stale") return "stale";
  return baseline && (status === "fail" || status === "warn") ? "known" : status;
}

export function withGrade(checks: readonly CheckResult[], grade: Grade): CheckResult[] {
  return checks.filter((check) => gradeOf(check) === grade);
}

/** The one thing to say about a result. It is foreign text. */
export function headline(check: CheckResult): string {
  if (gradeOf(check) === "stale") return "This check now passes: remove it from the baseline.";
  return newPartOf(check).message ?? "";
}

/** Of a failure that the baseline knows in part, the evidence for the rest. Any other result is as it was. */
export function newPartOf(check: CheckResult): CheckResult {
  const { breaches = [] } = check;
  const fresh = breaches.filter(({ known }) => !known);
  const [first] = fresh;
  if (!first || fresh.length === breaches.length) return check;
  if (check.findings) {
    const message = `${plural(fresh.length, "finding")} that the baseline does not name.`;
    return { ...check, message, findings: fresh.flatMap(({ finding }) => finding ?? []) };
  }
  if (first === breaches[0]) return check;
  const { message, exchanges, output, repeat = check.repeat } = first;
  const ofFirstOnly = { counterexample: undefined, expected: undefined, actual: undefined };
  return { ...check, message, exchanges, output, repeat, ...ofFirstOnly };
}

/** One cause: the new part of the check that shows it in full, and the ids of the others that it broke. */
export interface Problem {
  check: CheckResult;
  alsoBroke: string[];
  /** Those that cannot run until it is mended. */
  heldUp: string[];
}

export const weightOf = ({ alsoBroke, heldUp }: Problem) => alsoBroke.length + heldUp.length;

/**
 * The causes of the failures, stale entries and warnings, in that order, and then by how many checks each holds up. A
 * failure is never folded into a warning or a known failure, where it would be overlooked.
 */
export function problemsOf(checks: readonly CheckResult[]): Problem[] {
  const problems = new Map<string, Problem>();
  for (const grade of ["fail", "stale", "warn"] as const) {
    const causesFirst = withGrade(checks, grade).sort((a, b) => Number(!!a.sameCauseAs) - Number(!!b.sameCauseAs));
    for (const check of causesFirst) {
      const cause = check.sameCauseAs ?? check.id;
      const problem = problems.get(cause);
      if (problem) problem.alsoBroke.push(check.id);
      else problems.set(cause, { check: newPartOf(check), alsoBroke: [], heldUp: [] });
    }
  }
  const all = [...problems.values()];
  const waitsFor = new Map(checks.map(({ id, heldUpBy }) => [id, heldUpBy]));
  for (const { id } of checks.filter(({ heldUpBy }) => heldUpBy)) {
    // A set that grows as it is walked ends even on a ring.
    const chain = new Set([id]);
    for (const link of chain) chain.add(waitsFor.get(link) ?? link);
    const root = [...chain].at(-1) ?? id;
    all.find(({ check, alsoBroke }) => check.id === root || alsoBroke.includes(root))?.heldUp.push(id);
  }
  const urgency = ({ check }: Problem) => BY_URGENCY.indexOf(gradeOf(check));
  return all.sort((a, b) => urgency(a) - urgency(b) || weightOf(b) - weightOf(a));
}

/** The ids of the checks that did not run, by what would let them. */
export function notRunGroups(checks: readonly CheckResult[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const { id, message = "No reason was given." } of withGrade(checks, "not-run")) {
    groups.set(message, [...(groups.get(message) ?? []), id]);
  }
  return groups;
}
