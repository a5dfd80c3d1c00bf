// A run on a sidecar that is in use costs nobody a write.

import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../client/index.ts";
import { checkSidecar } from "../../harness/index.ts";
import { startMock } from "../../mock-server/index.ts";
import { SUBSYSTEMS } from "../../specs/protocol/constants.ts";
import { changeResult } from "../subjects/variant/changes.ts";
import { pause } from "../subjects/world.ts";
import { inFolder } from "../support/folders.ts";
import { findings, idsWith, resultOf, serveCommand, withVariantInMemory } from "../support/sidecars.ts";

const WRITERS = ["race.state", "state.change-readable", "state.empty-values", "state.values-intact"];
const only = [...WRITERS, "replay.unchanged"];

/** Checks a sidecar with this state, and gives each write of the suite's. `afterWrite` can act as its user. */
function checkWith(values, run, afterWrite = () => {}) {
  const writes = [];
  const parts = {
    "state.set": (set) => (key, value) => {
      writes.push(key);
      set(key, value);
      afterWrite(key, value, set);
    },
  };
  function preset(set) {
    for (const name of SUBSYSTEMS) set(name, values(name));
    return set;
  }
  return withVariantInMemory({ parts: [{ "state.set": preset }, parts] }, async ({ check, state }) => ({
    report: await check(run),
    state,
    writes,
  }));
}

test("every todo that is created during a run is there after it", async () => {
  const mock = await startMock();
  onTestFinished(() => mock.close());
  const client = createClient({ url: mock.url });
  const before = mock.state();
  let report;
  const running = checkSidecar({ target: mock.url, only, require: ["invoke"] }).then((done) => {
    report = done;
  });
  const created = [];
  while (!report && created.length < 2000) {
    created.push(`Mine ${created.length}`);
    await client.invoke("todo", { action: "create", subject: created.at(-1) });
    await pause(25);
  }
  await running;
  const { todos, ...rest } = mock.state();
  expect(todos.slice(before.todos.length).map(({ subject }) => subject)).toEqual(created);
  expect({ ...rest, todos: todos.slice(0, before.todos.length) }).toEqual(before);
  expect(idsWith("pass", report)).toHaveLength(only.length);
  expect(resultOf(report, "state.values-intact").message).toMatch(/^Only .*swarm could be judged.*--start/);
});

test("with nothing to borrow, nothing is written, and the checks that wait for --start do not count", async () => {
  const values = (name) => (name === "swarm" ? false : [name]);
  const { report, writes } = await checkWith(values, { only, require: ["invoke"], strict: true });
  expect(writes).toEqual([]);
  expect(idsWith("not-run", report).sort()).toEqual(WRITERS);
  for (const id of only) expect(resultOf(report, id).message).toContain("--start");
  expect(report.verdict).toBe("conforms");
});

test.for([
  ["replaces", () => ({ text: "Mine" })],
  ["adds to", (value) => (Array.isArray(value) ? [...value, { id: "1" }] : { ...Object(value), mine: 1 })],
  ["puts a word in", () => "写"],
])("a subsystem is left alone once somebody %s it", async ([_, change]) => {
  for (const id of WRITERS) {
    const theirs = new Map();
    const { report, state, writes } = await checkWith(
      () => null,
      { only: [id] },
      (key, value, set) => {
        if (theirs.has(key)) return;
        theirs.set(key, change(value));
        set(key, theirs.get(key));
      },
    );
    expect(writes).not.toEqual([]);
    expect(writes).toEqual([...theirs.keys()]);
    for (const [key, value] of theirs) expect(state.get(key)).toEqual(value);
    expect(resultOf(report, id)).toMatchObject({ status: "not-run", message: expect.stringContaining("--start") });
  }
});

test("under --start, a subsystem that holds something is judged too", async () => {
  const report = await inFolder((cwd) => checkSidecar({ start: serveCommand(), cwd, only }));
  expect(findings(report)).toEqual([]);
  expect(report.checks.filter(({ status, message }) => status !== "pass" || message)).toEqual([]);
});

test.for([
  ["state.values-intact", "loses what is not ASCII", (_, value) => value?.replace?.(/[^ -~]/g, "?") ?? value],
  ["state.values-intact", "rounds numbers", (_, value) => (typeof value === "number" ? Math.round(value) : value)],
  ["state.empty-values", "takes false for 0", (_, value) => (value === false ? 0 : value)],
])("%s fails a sidecar that %s, and leaves nothing of its own there", async ([id, _, garble]) => {
  const { report, state } = await checkWith(
    () => null,
    { only: [id] },
    (key, value, set) => set(key, JSON.parse(JSON.stringify(value), garble)),
  );
  expect(idsWith("fail", report)).toEqual([id]);
  expect(SUBSYSTEMS.map(state.get)).toEqual(SUBSYSTEMS.map(() => null));
});

test("a value that breaks GET /state is taken back", async () => {
  const parts = changeResult("GET /state", (state) => {
    if (/[^ -~]/.test(JSON.stringify(state))) throw new Error("not ASCII");
    return state;
  });
  await withVariantInMemory({ parts }, async ({ check, state }) => {
    const before = state.snapshot();
    expect((await check({ only: ["state.values-intact"] })).verdict).toBe("fails");
    expect(state.snapshot()).toEqual(before);
  });
});
