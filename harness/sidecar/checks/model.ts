import fc from "fast-check";
import { CELLS } from "../../../specs/tables/calls.ts";
import { Violation } from "../../runner/outcomes.ts";
import { describeCell } from "../steps/cells.ts";
import { CALL_IDS, CLIENTS, playSequence, type Step } from "../steps/model.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { check, type Need } from "./check.ts";

const SHRINK_MS = 20_000;
const BUDGETS = { quick: { runs: 6, moves: 8 }, slow: { runs: 200, moves: 16 } };

// Few ids, names and clients, so that steps meet. Two waiting calls and one more fit under the smallest limit.
const id = fc.constantFrom(...CALL_IDS);
const client = fc.constantFrom(...CLIENTS, "A");
/** The cells of the table of calls whose outcome no clock decides. */
const UNTIMED = CELLS.filter(
  ({ takes, row, rival, phase }) =>
    !rival && (row === "denial" || takes !== "a window") && (row !== "time-out" || phase !== "executing"),
).filter(({ tool, row }) => !(tool === "progress" && row === "cancel"));
const cell = fc.constantFrom(...UNTIMED);
const waiting = fc.constantFrom(...UNTIMED.filter(({ ending }) => ending.act));
const emit = fc.record({
  do: fc.constant("emit"),
  name: fc.constantFrom("a", "b"),
  count: fc.integer({ min: 1, max: 3 }),
});
const step: fc.Arbitrary<Step> = fc.oneof(
  { weight: 3, arbitrary: fc.record({ do: fc.constant("begin"), cell: fc.oneof(cell, cell, waiting), id }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant("end"), id }) },
  { weight: 3, arbitrary: emit },
  { weight: 4, arbitrary: fc.record({ do: fc.constantFrom("subscribe", "drop", "drop", "resume", "resume"), client }) },
);

// Single steps seldom line up like this in a short run, and these are where state is left behind.
const idUsedAgain = fc.tuple(id, waiting, cell).map(([id, first, second]): Step[] => [
  { do: "begin", cell: first, id },
  { do: "end", id },
  { do: "begin", cell: second, id },
]);
const eventsMissed = fc
  .tuple(client, emit, emit)
  .map(([client, ...missed]): Step[] => [{ do: "drop", client }, ...missed, { do: "resume", client }]);

const move = fc.oneof({ weight: 3, arbitrary: step.map((single) => [single]) }, idUsedAgain, eventsMissed);

/** Sequences of moves, each a single step or a few that belong together. */
function sequencesOf(seed: number, { runs, moves }: typeof BUDGETS.quick): Step[][] {
  // With no bias, which would favour short sequences, in which little can happen.
  const sampled = fc.sample(fc.array(move, { maxLength: moves, size: "max" }), { seed, numRuns: runs, unbiased: true });
  return sampled.map((sequence) => sequence.flat());
}

/** Such as `begin conformance-wait (executing, cancel) as x, end x`. */
function describeSequence(steps: Step[]): string {
  const describe = (step: Step) => {
    if (step.do === "begin") return `begin ${describeCell(step.cell)} as ${step.id}`;
    if (step.do === "emit") return `emit ${step.name} ×${step.count}`;
    return `${step.do} ${step.do === "end" ? step.id : step.client}`;
  };
  return steps.map(describe).join(", ") || "no steps";
}

async function expectAsModelled(s: Sidecar): Promise<void> {
  let shrinkUntil = Number.POSITIVE_INFINITY;
  const property = fc.asyncProperty(fc.array(step), async (sequence) => {
    // Once time is up, every smaller sequence passes, which leaves the smallest failure so far.
    if (s.time.now() > shrinkUntil) return;
    await playSequence(s, sequence).catch((error) => {
      shrinkUntil = Math.min(shrinkUntil, error instanceof Violation ? s.time.now() + SHRINK_MS : 0);
      throw error;
    });
  });
  // Given as examples, they shrink step by step, and not move by move.
  const examples = sequencesOf(s.run.seed, BUDGETS[s.run.slow ? "slow" : "quick"]).map((steps): [Step[]] => [steps]);
  const { counterexample, errorInstance: error } = await fc.check(property, { examples, numRuns: examples.length });
  if (!counterexample) return;
  if (!(error instanceof Violation)) throw error;
  throw error.with({ scope: undefined, counterexample: describeSequence(counterexample[0]) });
}

const NEEDS: Need[] = ["echo", "fail", "denied", "wait", "emit", "log"];
export const MODEL_CHECK = check("model.sequences", { needs: NEEDS, phase: "alone", plain: true }, expectAsModelled);
