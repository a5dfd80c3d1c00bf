import fc from "fast-check";
import { Violation } from "../../runner/outcomes.ts";
import type { Story } from "../checks/check.ts";
import { MODEL } from "../checks/index.ts";
import { randomStory } from "../checks/random-stories.ts";
import { playCases } from "./cases.ts";
import type { Setting, Trial } from "./sessions.ts";

const SHRINKING_MS = 45_000;

/**
 * Plays random stories side by side. A failure comes back for a second try when the other checks have ended, and is
 * shrunk then, unless one of them explains it.
 */
export function modelStory({ seed, slow, time }: Setting, isExplained: () => boolean): (trial: Trial) => Promise<void> {
  const sampling = { seed, numRuns: slow ? 24 : 4, unbiased: true };
  let found: { index: number; violation: Violation } | undefined;

  async function violationOf(
    trial: Trial,
    { told, story }: { told: string; story: Story },
  ): Promise<Violation | undefined> {
    try {
      await playCases(trial, MODEL, [{ story }]);
    } catch (error) {
      if (!(error instanceof Violation)) throw error;
      return error.with({ counterexample: told });
    }
  }

  async function shrink(trial: Trial, index: number): Promise<Violation | undefined> {
    const elapsed = time.stopwatch();
    let shortest: Violation | undefined;
    let fault: unknown;
    const property = fc.asyncProperty(randomStory, async (story) => {
      if (fault || elapsed() > SHRINKING_MS) return true;
      const violation = await violationOf(trial, story).catch((error): undefined => {
        fault = error;
      });
      shortest = violation ?? shortest;
      return !violation;
    });
    await fc.check(property, { ...sampling, numRuns: 1, path: String(index) });
    if (fault) throw fault;
    return shortest;
  }

  return async (trial) => {
    if (!found) {
      const violations = await Promise.all(fc.sample(randomStory, sampling).map((story) => violationOf(trial, story)));
      const [index, violation] = [...violations.entries()].find(([, violation]) => violation) ?? [0];
      if (!violation) return;
      found = { index, violation };
      trial.attempt.doubts.raise();
      throw violation;
    }
    if (isExplained()) throw found.violation;
    throw (await shrink(trial, found.index)) ?? found.violation.with({ intermittent: true });
  };
}
