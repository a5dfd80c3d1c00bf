import { describe, expect, test } from "vitest";
import { checkReducer, DEFAULT_RUNS } from "../../harness/reducer/index.ts";
import { search } from "../../harness/reducer/search.ts";
import { moduleSubject } from "../../harness/reducer/subjects/module.ts";
import { LAWS, lawWithId } from "../../harness/reducer/topics/index.ts";
import { REAL_TIME } from "../../harness/runner/time.ts";
import * as ours from "../../specs/conversation/index.ts";
import { REDUCER_REQUIREMENTS } from "../../specs/requirements/reducer.ts";
import { FAULTY_REDUCERS } from "../subjects/faulty-reducers/index.ts";

const IDS = REDUCER_REQUIREMENTS.map(({ id }) => id);
const SEEDS = Array.from({ length: 20 }, (_, index) => index + 1);

const faulty = (name) => FAULTY_REDUCERS.find(({ fault }) => fault === name).module;
const resultOf = async (module, id, seed = 1) => (await checkReducer(module, { only: [id], seed })).checks[0];
const idsWith = ({ checks }, status) => checks.filter((check) => check.status === status).map(({ id }) => id);

test("each requirement has one law, and a faulty reducer", () => {
  expect(LAWS.map(({ id }) => id).sort()).toEqual(IDS.toSorted());
  expect(new Set(FAULTY_REDUCERS.flatMap(({ breaks }) => breaks))).toEqual(new Set(IDS));
});

test.each(IDS)("our reducer keeps %s", async (id) => {
  expect(await resultOf(ours, id)).toMatchObject({ status: "pass" });
});

/** The search of a default run, without the shrinking that takes most of its time. */
async function breaksLaw(module, law, seed) {
  const options = { subject: moduleSubject(module, "The module"), seed, runs: DEFAULT_RUNS, time: REAL_TIME };
  return "evidence" in (await search(law, { ...options, timeoutMs: Infinity, skipsShrinking: () => true }));
}

test.each(FAULTY_REDUCERS)("a reducer that $fault is caught with each of 20 seeds", async ({ module, breaks }) => {
  const [first, ...others] = SEEDS;
  const { checks } = await checkReducer(module, { only: breaks, seed: first });
  expect(checks).toHaveLength(breaks.length);
  for (const { id, level, status } of checks) {
    expect(status, id).toBe(level === "must" ? "fail" : "warn");
    for (const seed of others) expect(await breaksLaw(module, lawWithId(id), seed), `${id}, seed ${seed}`).toBe(true);
  }
});

describe("a correct reducer written another way", () => {
  const frozen = (value) => {
    if (typeof value === "object" && value) Object.values(Object.freeze(value)).forEach(frozen);
    return value;
  };
  const after = (change) => ({ applyEvent: (state, event) => change(ours.applyEvent(state, event)) });
  const EMPTY = frozen({ turns: [], notices: [], version: 2 });

  test.each([
    ["freezes its results", after((state) => Object.freeze({ ...state, turns: Object.freeze(state.turns) })), []],
    [
      "spells out undefined",
      after(({ turns, notices, result, snapshot }) => ({ result, notices, turns, snapshot })),
      [],
    ],
    [
      "shares one empty state with a field of its own",
      { applyEvent: ours.applyEvent, emptyViewState: () => EMPTY },
      [],
    ],
    ["is a default export", { default: { applyEvent: ours.applyEvent } }, []],
    [
      "copies every turn",
      after((state) => ({ ...state, turns: state.turns.map((turn) => ({ ...turn })) })),
      ["purity.identity"],
    ],
    ["writes null for no snapshot", faulty("writes null for no snapshot"), ["view.absent-fields"]],
    [
      "returns undefined for a preview, as the contract's does",
      (() => {
        const applyEvent = (state, event) => (event.kind === "preview" ? undefined : ours.applyEvent(state, event));
        return { applyEvent, applyEvents: (events) => events.reduce(applyEvent, ours.emptyViewState()) };
      })(),
      ["preview.ignored"],
    ],
    [
      "keeps the newest preview first",
      {
        ...ours,
        applyEmit(live, emit) {
          const { view, previews } = ours.applyEmit(live, emit);
          return { view, previews: previews.toReversed() };
        },
      },
      [],
    ],
  ])("conforms when it %s", async (_, module, warnings) => {
    const report = await checkReducer(module, { seed: 1, runs: 30, skip: ["model.long-log"] });
    expect([report.verdict, idsWith(report, "warn")]).toEqual(["conforms", warnings]);
  });
});

describe("a failure", () => {
  test("is shrunk to what matters", async () => {
    expect(await resultOf(faulty("puts a tie first"), "seq.ties")).toMatchObject({
      counterexample: expect.stringMatching(/^[ab]@0, [ab]@0$/),
      expected: expect.stringContaining("$.turns[0].id is"),
    });
    const { counterexample } = await resultOf(faulty("hides synthetic turns"), "model.agrees");
    expect(counterexample).toMatch(/^a \{ origin: \{ kind: 'synthetic', reason: '[\w-]+' \} \}$/);
  });

  test("repeats with its seed", async () => {
    const run = async () => ({
      ...(await resultOf(faulty("compares seqs as text"), "model.agrees", 7)),
      durationMs: 0,
    });
    expect(await run()).toEqual(await run());
  });

  test("that breaks many laws is shown once", async () => {
    const applyEvent = () => {
      throw new TypeError("no");
    };
    const { checks } = await checkReducer({ applyEvent }, { only: ["seq.*"], seed: 1 });
    expect(checks[0]).toMatchObject({
      counterexample: "a@0",
      message: expect.stringMatching(/threw TypeError: no \(laws.test.ts:\d+\)/),
    });
    expect(checks.map(({ sameCauseAs }) => sameCauseAs)).toEqual([undefined, ...Array(4).fill("seq.insert")]);
  });

  test.each([
    [async (state) => state, "it is a promise"],
    [() => ({ turns: {} }), "`turns` is not an array"],
    [() => ({ turns: [null], notices: [] }), "an entry of `turns` has no `id`"],
  ])("names a result that is no state: %#", async (applyEvent, cause) => {
    expect((await resultOf({ applyEvent }, "model.agrees")).message).toContain(cause);
  });
});

test("a law whose export is missing is not run, and says so", async () => {
  const report = await checkReducer({ applyEvent: ours.applyEvent }, { only: ["batch.*", "view.empty"], seed: 1 });
  expect(report.verdict).toBe("incomplete");
  expect(report.checks.map(({ message }) => message)).toEqual(
    ["emptyViewState", "applyEvents", "applyEvents"].map((name) => `The module does not export ${name}.`),
  );
});

test("a signal ends the run", async () => {
  const controller = new AbortController();
  const onProgress = ({ type }) => type === "check-ended" && controller.abort(new Error("enough"));
  await expect(checkReducer(ours, { signal: controller.signal, onProgress })).rejects.toThrow("enough");
});
