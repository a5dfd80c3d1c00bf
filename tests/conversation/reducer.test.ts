import fc from "fast-check";
import { expect, test } from "vitest";
import { emitLog, longLog, seq } from "../../harness/reducer/generators/index.ts";
import { modelFold } from "../../harness/reducer/model.ts";
import { plainTurn } from "../../harness/reducer/plain.ts";
import { applyEvent, applyEvents, emptyViewState } from "../../specs/conversation/index.ts";

/** `a@1 d` is turn a with seq 1, then turn d with none. */
function logOf(text) {
  return text.split(" ").map((word) => {
    const [id, seq] = word.split("@");
    return { kind: "turn", turn: plainTurn(id, seq && Number(seq)) };
  });
}

test.each([
  ["a@1 b@0", "b a"],
  ["a@0 b@0", "a b"],
  ["a@10 b@9 c@9.5 d@-1", "d b c a"],
  ["a@1 d d@0", "a d"],
  ["a@1 d b@2 c@0", "c a d b"],
  ["a@1 b@2 a@5 c@3", "c a b"],
  ["a@5 b@6 a c@1", "a c b"],
])("%s folds to %s in the model and in both of our folds", (log, order) => {
  const events = logOf(log);
  for (const { turns } of [modelFold(events), applyEvents(events), events.reduce(applyEvent, emptyViewState())]) {
    expect(turns.map(({ id }) => id).join(" ")).toBe(order);
  }
});

test("the indexed fold equals the stepwise one, key for key", () => {
  const equal = (events) => {
    expect(applyEvents(events)).toStrictEqual(events.reduce(applyEvent, emptyViewState()));
  };
  fc.assert(fc.property(emitLog, equal), { seed: 1, numRuns: 500 });
});

test("the index is right when its tree is several levels deep", () => {
  const turn = fc.tuple(fc.nat(2000), fc.option(fc.oneof(fc.nat(3000), seq), { nil: undefined }));
  const turns = fc.sample(fc.array(turn, { minLength: 4000, maxLength: 4000 }), {
    seed: 1,
    numRuns: 4,
    unbiased: true,
  });
  const logs = turns.map((log) => log.map(([id, seq]) => ({ kind: "turn", turn: plainTurn(`t${id}`, seq) })));
  for (const log of [...logs, longLog(3000, 1)]) expect(applyEvents(log)).toEqual(modelFold(log));
});

test("a preview gives back the very same state", () => {
  const state = applyEvents(logOf("a"));
  expect(applyEvent(state, { kind: "preview", preview: { messageId: "a", parentToolUseId: null, blocks: [] } })).toBe(
    state,
  );
});
