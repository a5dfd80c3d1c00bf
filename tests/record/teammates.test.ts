// pi sends no state.changed for teammates, works out their durations on every read, and lets them outlive their call.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { startMock } from "../../mock-server/index.ts";
import { startRecording } from "../../mock-server/record/index.ts";
import { startVariant } from "../subjects/variant/start.ts";
import { scratchFolder } from "../support/cli.ts";
import { eventually, recordMock, send } from "./helpers.ts";

async function startStandIn() {
  const running = new Map();
  let reads = 0;
  const tool = (name, work) => ({
    ...{ name, description: "", parameters: {}, guiCallable: true, mutating: true, owner: "pi" },
    execute: async (toolCallId, args) => work(toolCallId, args) ?? { content: [] },
  });
  const tools = [
    tool("teammate", (id, { name }) => {
      running.set(name, id);
      sidecar.events.push("teammate.started", { id, correlationId: name });
    }),
    tool("teammate-list", () => {}),
    tool("plan-update", (_id, { text }) => sidecar.state.set("plan", { text })),
    tool("finish", (_id, { name }) => finish(name)),
  ];
  function finish(name) {
    sidecar.events.push("teammate.complete", { id: running.get(name), correlationId: name });
    running.delete(name);
  }
  const listed = () =>
    [...running.keys()].map((correlationId) => ({ correlationId, durationMs: ++reads, idleMs: reads }));
  const parts = { "state.get": (usual) => (key) => (key === "teammates" ? listed() : usual(key)) };
  const sidecar = await startVariant({ tools, parts, heartbeatMs: 15_000 });
  onTestFinished(() => sidecar.close());
  return { ...sidecar, finish };
}

test("each background teammate follows its own call, and no state.changed is made up", async () => {
  const [pi, out] = [await startStandIn(), join(scratchFolder(), "pi.yaml")];
  const recording = await startRecording({ ...pi, port: 0, out, onWarning: expect.unreachable });
  const call = (sidecar, tool, args = {}) => send(sidecar, `/tools/${tool}`, { args });
  const proxy = { origin: recording.origin, token: pi.token };
  const saved = () => parse(readFileSync(out, "utf8"));
  try {
    for (const name of ["ann", "bob"]) await call(proxy, "teammate", { name });
    for (let count = 0; count < 3; count++) await call(proxy, "teammate-list");
    await call(proxy, "plan-update", { text: "# Plan" });
    await eventually(() => expect(saved().tools["plan-update"].cases).toHaveLength(1));
    // One ends when no call runs, and the other in the middle of a call that did not start it.
    pi.finish("ann");
    await call(proxy, "finish", { name: "bob" });
  } finally {
    await recording.stop();
  }
  const { tools, timeline } = saved();
  expect(timeline).toBeUndefined();
  expect(Object.keys(tools["teammate-list"].cases[0]).filter((key) => key !== "delayMs")).toEqual(["args", "result"]);

  const replay = await startMock({ scenario: out, clock: "manual" });
  onTestFinished(() => replay.close());
  const teammates = async () => (await send(replay, "/state")).result.teammates.map((one) => one.correlationId);
  const events = () => replay.journal().filter(({ kind, name }) => kind === "event" && name !== "tool.invoked");
  await replay.advance(600_000);
  expect(events()).toEqual([]);
  // In the other order, and each to its end.
  for (const name of ["bob", "ann"]) {
    const [{ delayMs = 0 }] = tools.teammate.cases.filter(({ args }) => args.name === name);
    const answer = call(replay, "teammate", { name });
    await eventually(async () => {
      if (delayMs) await replay.advance(20);
      expect(await teammates()).toEqual([name]);
    });
    await answer;
    await replay.advance(600_000);
    expect(await teammates()).toEqual([]);
  }
  const planned = call(replay, "plan-update", { text: "# Plan" });
  await eventually(async () => {
    await replay.advance(1000);
    expect((await send(replay, "/state")).result.plan).toEqual({ text: "# Plan" });
  });
  await planned;
  expect(events().map(({ name, body }) => `${name} ${Object(body).correlationId}`)).toEqual([
    "teammate.started bob",
    "teammate.complete bob",
    "teammate.started ann",
    "teammate.complete ann",
  ]);
});

test("a teammate that was there before is changed by the call that changed it, and else by the timeline", async () => {
  const teammate = (correlationId, status) => ({ correlationId, name: `the ${correlationId}`, status });
  const changes = (id, status) => ({ teammates: { [id]: teammate(id, status) } });
  const scenario = {
    state: { teammates: ["ann", "bob", "cy"].map((id) => teammate(id, "running")) },
    tools: {
      "rest-all": { ...changes("ann", "sleeping"), text: "Done" },
      stop: { ...changes("bob", "stopping"), text: "Done", later: [{ afterMs: 1000, teammates: { bob: null } }] },
    },
  };
  const statuses = (mock) => mock.state().teammates.map(({ status }) => status);
  const { replay } = await recordMock({ scenario, clock: "manual" }, async (proxy, mock) => {
    const saves = (text) => eventually(() => expect(readFileSync(proxy.out, "utf8")).toContain(text));
    mock.setState({ teammates: mock.state().teammates.with(2, teammate("cy", "thinking")) });
    await saves("thinking");
    await send(proxy, "/tools/rest-all", { args: {} });
    await send(proxy, "/tools/stop", { args: { to: "the bob" } });
    await saves("stopping");
    await mock.advance(1000);
  });

  await replay.advance(600_000);
  expect(statuses(replay)).toEqual(["running", "running", "thinking"]);
  for (const [tool, args, expected] of [
    ["rest-all", {}, ["sleeping", "running", "thinking"]],
    ["stop", { to: "the bob" }, ["sleeping", "thinking"]],
  ]) {
    const answer = send(replay, `/tools/${tool}`, { args });
    await eventually(async () => {
      await replay.advance(1000);
      expect(statuses(replay)).toEqual(expected);
    });
    await answer;
  }
});
