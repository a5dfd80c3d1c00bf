import { Violation } from "../../runner/outcomes.ts";
import type { Check } from "./check.ts";

const SHRINK_MS = 20_000;
const BUDGETS = { quick: { runs: 6, moves: 8 }, slow: { runs: 200, moves: 16 } };

export const MODEL_CHECK: Check = {
  id: "model.sequences",
  needs: ["echo", "fail", "denied", "wait", "emit", "log"],
  alone: true,
  extraMs: (s) => (s.run.slow ? 1_800_000 : 60_000) + SHRINK_MS,
  async run(s) {
    const [{ check, asyncProperty }, { Sequences, describeSequence }, { playSequence }] = await Promise.all([
      import("fast-check"),
      import("../model/sequences.ts"),
      import("../model/play.ts"),
    ]);
    const { runs, moves } = BUDGETS[s.run.slow ? "slow" : "quick"];
    let shrinkUntil = Number.POSITIVE_INFINITY;
    const property = asyncProperty(new Sequences(moves), async (sequence) => {
      // Once time is up, every smaller sequence passes, which leaves the smallest failure so far.
      if (performance.now() > shrinkUntil) return;
      await playSequence(s, sequence).catch((error) => {
        shrinkUntil = Math.min(shrinkUntil, error instanceof Violation ? performance.now() + SHRINK_MS : 0);
        throw error;
      });
    });
    const { counterexample, errorInstance: error } = await check(property, { seed: s.run.seed, numRuns: runs });
    if (!counterexample) return;
    if (!(error instanceof Violation)) throw error;
    throw new Violation(error.message, { ...error.evidence, counterexample: describeSequence(counterexample[0]) });
  },
};
