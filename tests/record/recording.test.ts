import { readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { readScenarioText } from "../../mock-server/node/scenario-file.ts";
import { startRecording } from "../../mock-server/record/index.ts";
import { asJson, asYaml, fieldsOf } from "../../mock-server/record/layout.ts";
import { mockFor } from "../mock/support.ts";
import { startVariant } from "../subjects/variant/start.ts";
import { scratchFolder } from "../support/cli.ts";
import { eventually, send } from "./helpers.ts";

async function record(options = {}, prepare = (_sidecar) => {}, onWarning: (text) => void = expect.unreachable) {
  const sidecar = await startVariant({ heartbeatMs: 15_000, ...options });
  onTestFinished(() => sidecar.close());
  prepare(sidecar);
  const out = join(scratchFolder(), "new folder/out.json");
  const recording = await startRecording({ ...sidecar, port: 0, out, onWarning });
  let stopped;
  const stop = () => (stopped ??= recording.stop());
  onTestFinished(stop);
  const proxy = { origin: recording.origin, token: sidecar.token };
  const saved = () => JSON.parse(readFileSync(out, "utf8"));
  const call = (tool, args, init) => send(proxy, `/tools/conformance-${tool}`, { args }, init);
  return { sidecar, proxy, call, saved, finish: () => stop().then(saved) };
}

test("a stream passes byte for byte, with its replay and heartbeats", async () => {
  const { sidecar, proxy } = await record({ heartbeatMs: 20 });
  for (const text of ["old", "🌍"]) sidecar.events.push("note", text);
  const read = async ({ origin, token }) => {
    const response = await fetch(`${origin}/events?session=${token}`, { headers: { "last-event-id": "1" } });
    let text = "";
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
      text += piece;
      const upToHeartbeat = /.*🌍.*?\n:.*?\n/s.exec(text);
      if (upToHeartbeat) return upToHeartbeat[0];
    }
  };
  const passed = await read(proxy);
  expect(passed).toBe(await read(sidecar));
  expect(passed).not.toContain("old");
  await eventually(() => expect(sidecar.events.subscribers.size).toBe(1));
});

test("a caller that leaves aborts its call at the sidecar", async () => {
  const { sidecar, call } = await record();
  const leaving = new AbortController();
  const waiting = call("wait", { ms: 60_000 }, { signal: leaving.signal });
  await eventually(() => expect(sidecar.calls.inFlight()).toHaveLength(1));
  leaving.abort();
  await expect(waiting).rejects.toThrow();
  await eventually(() => expect(sidecar.calls.inFlight()).toHaveLength(0));
});

test("the proxy lends nobody the token, and refuses a foreign Host", async () => {
  const { proxy, finish } = await record();
  const stranger = { ...proxy, token: "wrong" };
  expect(await send(stranger, "/tools/conformance-echo", { args: { text: "a" } })).toMatchObject({ status: 403 });
  const reply = await new Promise((resolve) =>
    get(`${proxy.origin}/health?session=${proxy.token}`, { headers: { host: "evil.example" } }, resolve),
  );
  expect(reply.resume().statusCode).toBe(403);
  expect((await finish()).tools["conformance-echo"].cases).toBeUndefined();
});

test("a body that the sidecar refuses passes through, and makes no call", async () => {
  const { call, finish } = await record();
  const oversize = JSON.stringify({ args: { text: "x".repeat(3 << 20) } });
  for (const body of ["{", "[]", '{"args":7}']) expect(await call("echo", {}, { body })).toMatchObject({ status: 400 });
  expect(await call("echo", {}, { body: oversize })).toMatchObject({ status: 413 });
  await call("echo", { text: "kept" });
  expect((await finish()).tools["conformance-echo"].cases).toMatchObject([{ args: { text: "kept" } }]);
});

test("no token is saved, wherever the sidecar echoes it", async () => {
  const token = "Secret+Token/42";
  const { proxy, call, finish } = await record({ token }, (sidecar) => sidecar.state.set("goal", { [token]: token }));
  await send(proxy, "/tools/conformance-echo", { token, args: { text: `?session=${encodeURIComponent(token)}` } });
  await call("fail", { message: token.toUpperCase() });
  await call("emit", { events: [{ name: token, payload: [token] }] });
  const scenario = await finish();
  expect(JSON.stringify(scenario)).not.toMatch(/secret/i);
  expect(scenario.tools["conformance-echo"].cases[0].result.details).toEqual({ text: "?session=[token]" });
});

test("what no call caused goes on the timeline, and what came before the start does not", async () => {
  const { sidecar, finish } = await record({}, (early) => early.events.push("history", 1));
  sidecar.state.set("goal", { text: "Ship" });
  sidecar.events.push("state.changed", { subsystem: "goal" });
  const events = [{ name: "state.changed", payload: { subsystem: "goal" } }];
  expect((await finish()).timeline).toEqual([{ atMs: expect.any(Number), state: { goal: { text: "Ship" } }, events }]);
});

test("calls that overlap keep their own progress and effects", async () => {
  const { sidecar, call, finish } = await record();
  const slow = [2, 3].map((steps) => call("progress", { steps, intervalMs: 200 }));
  await eventually(() => expect(sidecar.calls.inFlight().length).toBeGreaterThan(0));
  await call("emit", { events: [{ name: "mine", payload: 1 }] });
  await Promise.all(slow);
  const { tools } = await finish();
  const progress = tools["conformance-progress"].cases.map(({ args, progress }) => [args.steps, progress.length]);
  expect(Object.fromEntries(progress)).toEqual({ 2: 2, 3: 3 });
  expect(tools["conformance-emit"].cases[0].events).toEqual([{ name: "mine", payload: 1 }]);
});

test("a report that looks like a hold plays as a report", async () => {
  const execute = async (_id, _args, _signal, report) => {
    report({ hold: "only a report" });
    return { content: [] };
  };
  const tool = {
    name: "own",
    description: "",
    parameters: {},
    guiCallable: true,
    mutating: false,
    owner: "me",
    execute,
  };
  const { proxy, finish } = await record({}, (sidecar) => sidecar.tools.register({ tools: [tool] }));
  await send(proxy, "/tools/own", {});
  const mock = await mockFor({ scenario: await finish() });
  await send(mock, "/tools/own", {});
  expect(mock.journal({ name: "tool.progress" })).toMatchObject([{ body: { partial: { hold: "only a report" } } }]);
});

test("the file is current while recording goes on, also after JSON nested 10,000 deep", async () => {
  const { call, saved } = await record();
  await call("echo", {}, { body: `{"args":{"text":${"[".repeat(10_000)}${"]".repeat(10_000)}}}` });
  await call("echo", { text: "kept" });
  await eventually(() => expect(saved().tools["conformance-echo"].cases[1].args).toEqual({ text: "kept" }));
});

test("what the mock cannot take of a listing is left out with one warning, and the rest is kept", async () => {
  const tool = { description: "", guiCallable: true, mutating: true, owner: "me" };
  const unusual = { type: "object", properties: { phone: { type: "string", pattern: "^\\d{3}\\-\\d{4}$" } } };
  const tools = [
    { ...tool, name: "broken", parameters: { $ref: "#/nowhere" } },
    { ...tool, name: "numbered", description: 7, parameters: unusual },
  ];
  const warnings = [];
  const { proxy, finish } = await record({ tools }, undefined, (warning) => warnings.push(warning));
  await send(proxy, "/tools");
  const scenario = await finish();
  expect(warnings).toEqual([
    expect.stringMatching(/broken is saved without its parameters, which is not a usable JSON Schema: .*nowhere/),
    expect.stringMatching(/numbered is saved without its description/),
  ]);
  expect(scenario.tools).toMatchObject({ broken: { owner: "me" }, numbered: { parameters: unusual } });
  expect(readScenarioText(JSON.stringify(scenario), "out.json").findings).toEqual([]);
});

test.each([
  ["out.yaml", asYaml],
  ["out.json", asJson],
])("any keys, texts and numbers saved in %s are read back unchanged", (name, layout) => {
  const text = fc.string({ unit: fc.constantFrom(..."\n\t #:-?'\"\\{[,&*|0", "007", " #1", "<<", "null") });
  const number = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.bigInt(-(10n ** 24n), 10n ** 24n).map(Number),
  );
  const goal = fc.sample(fc.dictionary(text, fc.oneof(text, number), { maxKeys: 3 }), { seed: 1, numRuns: 1000 });
  const scenario = JSON.parse(
    JSON.stringify({ state: { goal, plan: Object.assign({}, ...goal, { ["k".repeat(2000)]: goal[1] }) } }),
  );
  const saved = [...layout(fieldsOf(scenario, 3), "")].join("");
  expect(readScenarioText(saved, name)).toEqual({ value: scenario, findings: [] });
});
