import fc from "fast-check";
import { CELLS, type Cell } from "../../../specs/tables/calls.ts";
import { describeCell } from "../steps/cells.ts";

export const CALL_IDS = ["x", "y"] as const;
export const CLIENTS = ["A", "B"] as const;
export type CallId = (typeof CALL_IDS)[number];
export type ClientName = (typeof CLIENTS)[number];

/** Every step makes sense in every state, so that any part of a sequence is a sequence and shrinking is free. */
export type Step =
  | { do: "begin"; cell: Cell; id: CallId }
  | { do: "end"; id: CallId }
  | { do: "emit"; name: "a" | "b"; count: number }
  | { do: "subscribe" | "drop" | "resume"; client: ClientName };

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

/** Up to `maxMoves` moves, each a single step or a few that belong together. They shrink step by step. */
export class Sequences extends fc.Arbitrary<Step[]> {
  constructor(private readonly maxMoves: number) {
    super();
  }

  generate(random: fc.Random): fc.Value<Step[]> {
    // With no bias, which would favour short sequences, in which little can happen.
    const moves = fc.array(move, { maxLength: this.maxMoves, size: "max" }).generate(random, undefined);
    return new fc.Value(moves.value.flat(), undefined);
  }

  canShrinkWithoutContext(value: unknown): value is Step[] {
    return Array.isArray(value);
  }

  shrink(steps: Step[]): fc.Stream<fc.Value<Step[]>> {
    return fc.stream(simplerSequences(steps)).map((simpler) => new fc.Value(simpler, undefined));
  }
}

function* simplerSequences(steps: Step[]): Generator<Step[]> {
  for (let length = Math.ceil(steps.length / 2); length >= 1; length >>= 1) {
    for (let start = 0; start < steps.length; start += length) yield steps.toSpliced(start, length);
  }
  for (const [index, step] of steps.entries()) {
    if (step.do === "emit" && step.count > 1) yield steps.with(index, { ...step, count: step.count - 1 });
  }
}

/** Such as `begin conformance-wait (executing, cancel) as x, end x`. */
export function describeSequence(steps: Step[]): string {
  const describe = (step: Step) => {
    if (step.do === "begin") return `begin ${describeCell(step.cell)} as ${step.id}`;
    if (step.do === "emit") return `emit ${step.name} ×${step.count}`;
    return `${step.do} ${step.do === "end" ? step.id : step.client}`;
  };
  return steps.map(describe).join(", ") || "no steps";
}
