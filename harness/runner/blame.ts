import picomatch from "picomatch";
import type { CheckResult } from "../../specs/report.ts";
import { NotRun, type Outcome, Violation } from "./outcomes.ts";

/** Whether a later failure of another check could still take the blame for this outcome. */
export function awaitsBlame({ problem }: Outcome): boolean {
  return problem instanceof Violation && Boolean(problem.evidence.reliesOn?.length);
}

/** A check that broke on a MUST which failed too is not run, and names it. Of a ring of such checks, the first stands. */
export function passBlameOn(outcomes: Map<string, Outcome>, musts: readonly string[]): void {
  const failed = new Map([...outcomes].filter(([, { problem }]) => problem instanceof Violation));
  const blamed = new Map<string, string>();
  const rootOf = (id: string): string => (blamed.has(id) ? rootOf(blamed.get(id) ?? id) : id);
  const isRace = (id: string) => Number(Boolean(violationIn(failed.get(id))?.evidence.intermittent));
  // A chance failure gives way to a steady one.
  for (const id of [...failed.keys()].reverse().sort((a, b) => isRace(b) - isRace(a))) {
    const { reliesOn = [], others = [] } = violationIn(failed.get(id))?.evidence ?? {};
    const causeAmong = (patterns: string[]) =>
      patterns
        .flatMap((pattern) => musts.filter((must) => failed.has(must) && picomatch.isMatch(must, pattern)))
        .find((must) => rootOf(must) !== id);
    const cause = others.every(({ evidence }) => causeAmong(evidence.reliesOn ?? [])) && causeAmong(reliesOn);
    if (cause) blamed.set(id, cause);
  }
  for (const id of blamed.keys()) {
    const problem = new NotRun(`It needs ${rootOf(id)} to pass first.`);
    outcomes.set(id, { durationMs: failed.get(id)?.durationMs, problem });
  }
}

export function violationIn(outcome: Outcome | undefined): Violation | undefined {
  return outcome?.problem instanceof Violation ? outcome.problem : undefined;
}

/** Of the results with one cause, all but one point to that one. */
export function groupByCause(results: CheckResult[], causeOf: (id: string) => string | undefined): void {
  // The requirement that names the cause, else the first failure, else the first warning.
  const rank = ({ id, status }: CheckResult) => (id === causeOf(id) ? 0 : status === "fail" ? 1 : 2);
  const leaders = new Map<string, string>();
  for (const result of results.toSorted((a, b) => rank(a) - rank(b))) {
    const cause = causeOf(result.id);
    if (cause === undefined) continue;
    const leader = leaders.get(cause);
    if (leader) result.sameCauseAs = leader;
    else leaders.set(cause, result.id);
  }
}
