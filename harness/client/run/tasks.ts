import { UserError } from "../../../specs/user-error.ts";
import { violationIn } from "../../runner/blame.ts";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import type { Round, Task } from "../../runner/suite.ts";
import type { Check, Topic } from "../checks/check.ts";
import { CHECKS, FIRST_CHECKS, MODEL } from "../checks/index.ts";
import { NoFirstValue } from "../steps/state.ts";
import type { Need } from "../subjects/subject.ts";
import { casesOf, playCases } from "./cases.ts";
import { modelStory } from "./model.ts";
import type { Sessions } from "./sessions.ts";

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

/** A task for each selected check. Each waits until the first check of its topic has shown that the client works at all. */
export function clientTasks(sessions: Sessions, { selected, outcomes }: Round): Task[] {
  const { has } = sessions.subject;
  const isFirst = ({ id }: Check) => Object.values(FIRST_CHECKS).includes(id);
  const checks = CHECKS.filter(({ id }) => selected.some((one) => one.id === id));
  const isBroken = new Map<string, Promise<boolean>>();
  const hasFailedMust = () =>
    selected.some(
      ({ id, level }) => level === "must" && /^(sse|reconnect|resume)\./.test(id) && violationIn(outcomes.get(id)),
    );
  const model = modelStory(sessions, hasFailedMust);

  async function play(check: Check, topic: Topic): Promise<void> {
    const cases = casesOf(check, sessions);
    const playing = playCases(sessions, check, topic, cases);
    const failedFirstCase = (error: unknown) =>
      !(error instanceof NotRun) && (!(error instanceof Violation) || error.evidence.scope === cases[0]?.scope);
    if (isFirst(check))
      isBroken.set(
        check.id,
        playing.then(() => false, failedFirstCase),
      );
    await playing.catch((error) => {
      // Once a page has passed the first check, it can be tested.
      const isUntried = isFirst(check) || !isBroken.has(FIRST_CHECKS.state);
      throw error instanceof NoFirstValue && has.has("page") && isUntried ? untestablePage(error) : error;
    });
  }

  return [...checks.filter(isFirst), ...checks.filter((check) => !isFirst(check))].map((check) => ({
    id: check.id,
    async run(attempt) {
      const topics = [check.about].flat();
      const topic = topics.find((topic) => has.has(topic));
      if (!topic) throw lackOf(topics[0] ?? "events", has);
      if (check.needs && !has.has(check.needs)) throw lackOf(check.needs, has);
      if (!isFirst(check) && (await isBroken.get(FIRST_CHECKS[topic])))
        throw new NotRun(`It needs ${FIRST_CHECKS[topic]} to pass first.`);
      const playing = check === MODEL ? model(attempt) : play(check, topic);
      // After an interruption, the run waits for the sessions to clean up.
      attempt.afterwards(() => playing);
      await playing;
    },
  }));
}
