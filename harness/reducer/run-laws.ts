import type { CheckResult } from "../../specs/report.ts";
import type { Requirement } from "../../specs/requirements/requirement.ts";
import { type Search, search } from "./search.ts";
import { lawWithId } from "./topics/index.ts";
import type { Evidence } from "./violation.ts";

type Outcome = Omit<CheckResult, "id" | "level" | "profile">;

/** Gives a function that runs one law after another on a subject, and shows each cause of failure once. */
export function lawRunner(options: Omit<Search, "skipsShrinking">): (requirement: Requirement) => Promise<Outcome> {
  const firstWithCause = new Map<string, string>();
  const skipsShrinking = (evidence: Evidence) => firstWithCause.has(causeOf(evidence));
  let hungIn: string | undefined;

  return async ({ id, level }) => {
    const law = lawWithId(id);
    const obstacle = hungIn ? `The reducer hung in ${hungIn}. Mend that first.` : await options.subject.obstacle(law);
    if (obstacle) return { status: "not-run", message: obstacle };

    const { evidence, note } = await search(law, { ...options, skipsShrinking });
    if (!evidence) return { status: "pass", message: note };

    const { breakdown, ...shown } = evidence;
    // Only a MUST that has failed makes it safe to leave the other laws out.
    if (breakdown === "hang" && level === "must") hungIn = id;
    const sameCauseAs = firstWithCause.get(causeOf(evidence));
    if (level === "should") return { status: "warn", ...shown, sameCauseAs };
    if (!sameCauseAs) firstWithCause.set(causeOf(evidence), id);
    return { status: "fail", ...shown, sameCauseAs };
  };
}

function causeOf({ breakdown, message, counterexample, actual }: Evidence): string {
  return breakdown ? message : `${counterexample}\n${actual}`;
}
