// `--bail`: whether a round already has a failure that the rest of it could not take back.
import picomatch from "picomatch";
import { type Outcome, violationIn } from "./outcomes.ts";
import type { Plan, Round, RunOptions, Suite } from "./suite.ts";

export function hasFailed({ requirements }: Suite, plan: Plan, round: Round, options: RunOptions): boolean {
  const { strict, excusable = [] } = options;
  const soFar = new Map<string, Outcome>(round.outcomes);
  plan.conclude?.(soFar);
  const hasPassed = (id: string) => soFar.has(id) && !soFar.get(id)?.problem;
  return requirements.some(({ id, level }) => {
    const violation = violationIn(soFar.get(id));
    if (!violation || (level === "should" && !strict) || excusable.includes(id)) return false;
    // Whichever check takes the blame for it fails the run too, unless a baseline knows that one.
    if (excusable.length === 0) return true;
    const isReliedOn = picomatch(violation.evidence.reliesOn ?? []);
    return !plan.judgedLast?.has(id) && round.selected.every((other) => !isReliedOn(other.id) || hasPassed(other.id));
  });
}
