import type { Requirement } from "../../specs/requirements/requirement.ts";
import { NotRun, Violation } from "../runner/outcomes.ts";
import type { Round, Task } from "../runner/suite.ts";
import { Samples } from "./samples.ts";
import { type Search, search } from "./search.ts";
import { lawWithId } from "./topics/index.ts";
import type { Evidence } from "./violation.ts";

/** Starts on the random logs of a round, and gives the function that makes its tasks once the subject is there. */
export function prepareLaws(
  { selected, seed, afterwards }: Pick<Round, "selected" | "seed" | "afterwards">,
  runs: number,
) {
  const samples = new Samples(
    selected.map(({ id }) => lawWithId(id)),
    seed,
    runs,
  );
  afterwards(() => samples.close());
  return (on: Pick<Search, "subject" | "time" | "timeoutMs" | "signal">) =>
    lawTasks(selected, { ...on, seed, samples });
}

/** The laws as tasks that run one after another on a subject. Each cause of failure is shrunk once. */
function lawTasks(selected: readonly Requirement[], options: Omit<Search, "skipsShrinking">): Task[] {
  const causes = new Set<string>();
  const skipsShrinking = (evidence: Evidence) => causes.has(causeOf(evidence));
  let hungIn: string | undefined;

  async function run({ id, level }: Requirement): Promise<string | undefined> {
    const law = lawWithId(id);
    const obstacle = hungIn ? `The reducer hung in ${hungIn}. Mend that first.` : await options.subject.obstacle(law);
    if (obstacle) throw new NotRun(obstacle);

    const { evidence, note } = await search(law, { ...options, skipsShrinking });
    if (!evidence) return note;
    // Only a MUST that has failed makes it safe to leave the other laws out.
    if (evidence.breakdown === "hang" && level === "must") hungIn = id;
    if (level === "must") causes.add(causeOf(evidence));
    throw new Violation(evidence.message, { ...evidence, cause: causeOf(evidence) });
  }
  return selected.map((requirement) => ({ id: requirement.id, run: () => run(requirement) }));
}

function causeOf({ breakdown, message, counterexample, actual }: Evidence): string {
  return breakdown ? message : `${counterexample}\n${actual}`;
}
