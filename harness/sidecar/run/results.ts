import type { CheckResult, Profile } from "../../../specs/report.ts";
import type { Requirement } from "../../../specs/requirements/requirement.ts";
import { NotRun } from "../../runner/outcomes.ts";
import type { Secrets } from "../../runner/secrets.ts";
import type { Outcome } from "../run/execution.ts";

/** Turns outcomes into the report's entries, with every token hidden. */
export class Results {
  /** The profiles of which some check lacked what the profile needs. */
  readonly lacking = new Set<Profile>();
  private readonly entries = new Map<string, { result: CheckResult; cause: string | undefined }>();

  constructor(
    private readonly secrets: Secrets,
    private readonly repeat: (ids: string[], strict: boolean) => string,
  ) {}

  /** `seenDuring` is the check that has to run too for the problem to show again. */
  add({ id, level, profile, text }: Requirement, { problem, durationMs }: Outcome, seenDuring = id): CheckResult {
    const hide = (foreign: string) => this.secrets.hide(foreign);
    const result: CheckResult = {
      id,
      level,
      profile,
      status: "pass",
      requirement: text,
      ...(durationMs !== undefined && { durationMs }),
    };
    if (problem) result.message = hide(problem.message);
    if (problem instanceof NotRun) {
      result.status = "not-run";
      if (problem.lacking) this.lacking.add(profile);
    } else if (problem) {
      result.status = level === "must" ? "fail" : "warn";
      for (const field of ["counterexample", "expected", "actual"] as const) {
        const value = problem.evidence[field];
        if (value !== undefined) result[field] = hide(value);
      }
      const exchanges = (problem.evidence.shown ?? []).map((traced) => traced.exchange());
      result.exchanges = exchanges.map(({ request, response }) => ({
        request: hide(request),
        response: hide(response),
      }));
      result.repeat = this.repeat([...new Set([id, seenDuring])], level === "should");
    }
    this.entries.set(id, { result, cause: problem instanceof NotRun ? undefined : problem?.evidence.cause });
    return result;
  }

  /** In the order of the requirements. Of the checks with one cause, all but one point to that one. */
  finish(order: readonly Requirement[]): CheckResult[] {
    const entries = order.flatMap(({ id }) => this.entries.get(id) ?? []);
    // The rule that names the cause, else the first failure, else the first warning.
    const rank = ({ result, cause }: (typeof entries)[number]) =>
      result.id === cause ? 0 : result.status === "fail" ? 1 : 2;
    const leaders = new Map<string, string>();
    for (const { result, cause } of entries.toSorted((a, b) => rank(a) - rank(b))) {
      if (cause === undefined) continue;
      const leader = leaders.get(cause);
      if (leader) result.sameCauseAs = leader;
      else leaders.set(cause, result.id);
    }
    return entries.map(({ result }) => result);
  }
}
