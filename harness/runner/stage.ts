import { tryStory } from "./attempt.ts";
import { Inconclusive, type Outcome, Violation } from "./outcomes.ts";
import { overlap } from "./schedule.ts";
import type { Stage, Task } from "./suite.ts";
import { stopwatch } from "./waiting.ts";

const MOST_TRIES = 3;

export interface StageListener {
  started(id: string): void;
  ended(id: string, outcome: Outcome): void;
}

/** Runs a stage. The checks whose outcome is in doubt then run again, one at a time. */
export async function runStage(stage: Stage, listener: StageListener, signal?: AbortSignal): Promise<void> {
  const doubtful: [task: Task, number: number][] = [];

  async function run(task: Task, number: number): Promise<void> {
    if (number === 1) listener.started(task.id);
    const elapsed = stopwatch();
    const inDoubt = ({ problem }: Outcome) =>
      problem instanceof Violation
        ? number === 1 && problem.evidence.tentative
        : problem instanceof Inconclusive && number < MOST_TRIES;
    let outcome = await tryStory(task, task.run, number, signal);
    if (outcome.problem instanceof Violation && !inDoubt(outcome) && task.reconsider) {
      outcome = await task.reconsider(outcome.problem, (story) => tryStory(task, story, number, signal));
    }
    signal?.throwIfAborted();
    if (inDoubt(outcome)) doubtful.push([task, number + 1]);
    else listener.ended(task.id, { ...outcome, durationMs: Math.round(elapsed()) });
  }

  await overlap(stage, (task) => run(task, 1));
  for (const [task, number] of doubtful) await run(task, number);
}
