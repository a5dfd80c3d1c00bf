import { asyncProperty, check } from "fast-check";
import { Violation } from "../../runner/outcomes.ts";
import { CallModel } from "../model/calls.ts";
import { ClientModel } from "../model/clients.ts";
import { describeSequence, Sequences, type Step } from "../model/sequences.ts";
import { History } from "../steps/events.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import type { Check } from "./check.ts";

const SHRINK_MS = 20_000;
const BUDGETS = { quick: { runs: 6, moves: 8 }, slow: { runs: 200, moves: 16 } };

export const MODEL_CHECK: Check = {
  id: "model.sequences",
  needs: ["echo", "fail", "denied", "wait", "emit", "log"],
  phase: "alone",
  plain: true,
  async run(s) {
    const { runs, moves } = BUDGETS[s.run.slow ? "slow" : "quick"];
    let shrinkUntil = Number.POSITIVE_INFINITY;
    const property = asyncProperty(new Sequences(moves), async (sequence) => {
      // Once time is up, every smaller sequence passes, which leaves the smallest failure so far.
      if (s.time.now() > shrinkUntil) return;
      await playSequence(s, sequence).catch((error) => {
        shrinkUntil = Math.min(shrinkUntil, error instanceof Violation ? s.time.now() + SHRINK_MS : 0);
        throw error;
      });
    });
    const { counterexample, errorInstance: error } = await check(property, { seed: s.run.seed, numRuns: runs });
    if (!counterexample) return;
    if (!(error instanceof Violation)) throw error;
    throw error.with({ scope: undefined, counterexample: describeSequence(counterexample[0]) });
  },
};

/** Plays the steps on the sidecar and on the model, throws where they differ, and leaves nothing open. */
async function playSequence(check: Sidecar, steps: Step[]): Promise<void> {
  const s = check.with({});
  try {
    const history = await History.begin(s);
    const calls = new CallModel(s);
    const clients = new ClientModel(s, history.start);
    for (const step of steps) {
      if (step.do === "begin") await calls.begin(step.cell, step.id);
      else if (step.do === "end") await calls.end(step.id);
      else if (step.do === "emit") await clients.emit(step.name, step.count);
      else await clients[step.do](step.client);
    }
    await clients.verify();
    await calls.verify(history);
  } catch (error) {
    throw error instanceof Violation ? s.shownWith(error) : error;
  } finally {
    await s.finish();
  }
}
