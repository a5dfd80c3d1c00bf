import { asyncProperty, check } from "fast-check";
import { Violation } from "../../runner/outcomes.ts";
import { playSequence } from "../model/play.ts";
import { describeSequence, Sequences } from "../model/sequences.ts";
import type { Check } from "./check.ts";

/** A fault that one of these has found is no fault of the order of steps. */
const SINGLE_STEPS = ["{invoke,gateway,cancel,concurrency,replay,events}.*"];
const SHRINK_MS = 20_000;
const BUDGETS = { quick: { runs: 6, moves: 8 }, slow: { runs: 200, moves: 16 } };

export const MODEL_CHECK: Check = {
  id: "model.sequences",
  needs: ["echo", "fail", "denied", "wait", "emit", "log"],
  phase: "alone",
  plain: true,
  extraMs: ({ slow }) => (slow ? 1_800_000 : 60_000) + SHRINK_MS,
  async run(s) {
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
    const evidence = { ...error.evidence, scope: undefined, reliesOn: SINGLE_STEPS };
    throw new Violation(error.message, { ...evidence, counterexample: describeSequence(counterexample[0]) });
  },
};
