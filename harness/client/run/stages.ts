import { UserError } from "../../../specs/user-error.ts";
import { HeldUp, NotRun, type Violation, violationIn } from "../../runner/outcomes.ts";
import type { Attempt, Round, Stage } from "../../runner/suite.ts";
import type { Check } from "../checks/check.ts";
import { CHECKS, FIRST_CHECKS, MODEL } from "../checks/index.ts";
import { NoFirstValue } from "../steps/state.ts";
import type { Need, Subject } from "../subjects/subject.ts";
import { casesOf, playCases } from "./cases.ts";
import { modelStory } from "./model.ts";
import type { Setting } from "./sessions.ts";

function lackOf(need: Need, has: ReadonlySet<Need>): NotRun {
  if (need === "page") return new NotRun("It is for pages: use --page.");
  if (has.has("page")) {
    return new NotRun(
      need === "discovery"
        ? "It needs a GUI that finds the sidecar through --cwd."
        : "A page cannot show this. It needs a driver: use --exec.",
    );
  }
  return new NotRun(
    need === "process"
      ? "It needs a process of its own: use --exec."
      : `It needs a client that lists "${need}" in "can".`,
  );
}

function untestablePage({ message, evidence }: Violation): UserError {
  return new UserError(
    [`The page cannot be tested. ${message}`, evidence.actual, evidence.timeline].filter(Boolean).join("\n"),
    'It has to show the "subject" of each of the sidecar\'s todos as visible text, with no click.\n' +
      "It finds the sidecar through {url} in its URL, through the discovery file in --cwd, or at --port with --token.",
  );
}

/** The first check of each topic shows whether the client works at all. The others follow in a stage of their own. */
export function clientStages(subject: Subject, setting: Setting, { selected, outcomes }: Round): Stage[] {
  const { has } = subject;
  const isFirst = ({ id }: Check) => Object.values(FIRST_CHECKS).includes(id);
  const checks = CHECKS.filter(({ id }) => selected.some((one) => one.id === id));
  const hasFailed = (id: string) => violationIn(outcomes.get(id));
  const model = modelStory(setting, () =>
    selected.some(({ id, level }) => level === "must" && /^(sse|reconnect|resume)\./.test(id) && hasFailed(id)),
  );

  async function run(check: Check, attempt: Attempt): Promise<void> {
    const topics = [check.about].flat();
    const topic = topics.find((topic) => has.has(topic));
    if (!topic) throw lackOf(topics[0] ?? "events", has);
    if (check.needs && !has.has(check.needs)) throw lackOf(check.needs, has);
    const first = checks.find(({ id }) => id === FIRST_CHECKS[topic]);
    const failure = first && hasFailed(first.id);
    if (failure && failure.evidence.scope === casesOf(first, subject)[0]?.scope) throw new HeldUp(first.id);
    const trial = { subject, setting, attempt };
    const playing = check === MODEL ? model(trial) : playCases(trial, check, topic, casesOf(check, subject));
    // After an interruption, the run waits for the sessions to clean up.
    attempt.afterwards(() => playing);
    await playing.catch((error) => {
      // Once a page has passed the first check, it can be tested.
      const isUntried = !outcomes.has(FIRST_CHECKS.state);
      throw error instanceof NoFirstValue && has.has("page") && isUntried ? untestablePage(error) : error;
    });
  }

  return [checks.filter(isFirst), checks.filter((check) => !isFirst(check))].map((some) => ({
    tasks: some.map((check) => ({ id: check.id, run: (attempt) => run(check, attempt) })),
    // What takes room is not a check, but each copy of the client that it starts.
    atOnce: Number.POSITIVE_INFINITY,
    room: subject.atOnce,
  }));
}
