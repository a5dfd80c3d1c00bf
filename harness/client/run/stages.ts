import { HeldUp, NotRun, violationIn } from "../../runner/outcomes.ts";
import type { Attempt, Round, Stage } from "../../runner/suite.ts";
import type { Check } from "../checks/check.ts";
import { CHECKS, FIRST_CHECKS, MODEL } from "../checks/index.ts";
import type { Need, Subject } from "../subjects/subject.ts";
import { casesOf, playCases } from "./cases.ts";
import { modelStory } from "./model.ts";
import type { Setting } from "./sessions.ts";
import { unjudgedIn } from "./survey.ts";

function lackOf(need: Need, isPage: boolean): NotRun {
  if (need === "page") return new NotRun("It is for pages: use --page.");
  if (need === "process") return new NotRun("It needs a process of its own: use --exec.");
  if (!isPage) return new NotRun(`It needs a client that lists "${need}" in "can".`);
  if (need === "discovery") return new NotRun("It needs a GUI that finds the sidecar through --cwd.");
  return new NotRun(
    `The page does not show ${need === "conversation" ? "the conversation" : "todos, a goal or a plan"}.`,
  );
}

/** The first check of each topic shows whether the client works at all. The others follow in stages of their own. */
export function clientStages(subject: Subject, setting: Setting, { selected, outcomes }: Round): Stage[] {
  const { has } = subject;
  const isFirst = ({ id }: Check) => Object.values(FIRST_CHECKS).includes(id);
  const stageOf = (check: Check) => (isFirst(check) ? 0 : check.isLast ? 2 : 1);
  const checks = CHECKS.filter(({ id }) => selected.some((one) => one.id === id));
  const hasFailed = (id: string) => violationIn(outcomes.get(id));
  const model = modelStory(setting, () =>
    selected.some(({ id, level }) => level === "must" && /^(sse|reconnect|resume)\./.test(id) && hasFailed(id)),
  );

  async function run(check: Check, attempt: Attempt): Promise<string | undefined> {
    const topic = check.about.find((topic) => has.has(topic));
    if (!topic) throw lackOf(check.about[0], has.has("page"));
    if (check.needs && !has.has(check.needs)) throw lackOf(check.needs, has.has("page"));
    const first = checks.find(({ id }) => id === FIRST_CHECKS[topic]);
    const failure = first && hasFailed(first.id);
    if (failure && failure.evidence.scope === casesOf(first, subject)[0]?.scope) throw new HeldUp(first.id);
    const trial = { subject, setting, topic, attempt };
    const playing = check === MODEL ? model(trial) : playCases(trial, check, casesOf(check, subject));
    // After an interruption, the run waits for the sessions to clean up.
    attempt.afterwards(() => playing);
    await playing;
    return isFirst(check) ? unjudgedIn(topic, subject) : undefined;
  }

  return [0, 1, 2].map((stage) => ({
    tasks: checks
      .filter((check) => stageOf(check) === stage)
      .map((check) => ({ id: check.id, run: (attempt) => run(check, attempt) })),
    // What takes room is not a check, but each copy of the client that it starts.
    atOnce: Number.POSITIVE_INFINITY,
    room: subject.atOnce,
  }));
}
