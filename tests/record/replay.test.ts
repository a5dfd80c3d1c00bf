import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createParser } from "eventsource-parser";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cli, scratchFolder } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { eventually, published, recordMock, send, startPython, withoutIds } from "./helpers.ts";

const todos = (subject) => ({ subsystem: "todos", value: [{ id: "0", subject }] });
const CALLS = [
  ["echo", { text: "héllo 🌍\n  yes: {{name}} # no", terminate: true }],
  ["echo", { text: "héllo 🌍\n  yes: {{name}} # no" }],
  ["log", { key: "k" }],
  ["fail", { message: "boom", key: "k" }],
  ["log", { key: "k" }],
  ["denied", {}],
  ["inert", {}],
  ["progress", { steps: 3, intervalMs: 30 }],
  ["set-state", todos("First")],
  [
    "emit",
    {
      events: [
        { name: "goal.changed", payload: null },
        { name: "custom", payload: { n: "007", "<<": "  \n" } },
      ],
    },
  ],
  ["set-state", todos("Second")],
  ["set-state", todos("First")],
];

/** What a GUI does, and all that it is told. */
async function useSidecar(sidecar) {
  const events = [];
  const stream = await fetch(`${sidecar.origin}/events?session=${sidecar.token}`);
  const parser = createParser({ onEvent: ({ event, data }) => events.push([event, JSON.parse(data)]) });
  const sink = new WritableStream({ write: (text) => parser.feed(text) });
  stream.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(sink)
    .catch(() => {});
  const heard = (name, id) =>
    eventually(() => expect(events).toContainEqual([name, expect.objectContaining({ invokeId: id })]));

  const answers = [await send(sidecar, "/tools"), await send(sidecar, "/state")];
  for (const [index, [tool, args]] of CALLS.entries()) {
    const { error, ...answer } = await send(sidecar, `/tools/conformance-${tool}`, { args, invokeId: `call-${index}` });
    answers.push(tool === "inert" ? answer : { error, ...answer }, await send(sidecar, "/state"));
  }
  const waiting = send(sidecar, "/tools/conformance-wait", { args: { ms: 60_000 }, invokeId: "waits" });
  await heard("tool.progress", "waits");
  answers.push(await send(sidecar, "/cancel", { invokeId: "waits" }), (await waiting).code);
  await heard("tool.invoked", "waits");
  return withoutIds({ answers, events });
}

test.skipIf(process.platform === "win32")(
  "a recording of the Python sidecar replays with the same answers",
  async () => {
    const cwd = scratchFolder();
    const [project, gui] = ["my-project", "gui-project"].map((name) => join(cwd, name));
    for (const folder of [project, gui]) mkdirSync(folder);
    const [record, play] = codeBlocks("docs/record.md", "sh").map((line) => line.trim().split(" ").slice(2));

    const sidecar = await startPython(project);
    const proxy = await published(cli(record, { cwd }), gui);
    const live = await useSidecar(proxy);
    proxy.process.kill("SIGINT");
    const recorded = await proxy.process;
    expect(recorded.exitCode, recorded.all).toBe(0);
    expect(recorded.all).not.toContain(sidecar.token);

    const validated = await cli(["validate", "recorded.yaml"], { cwd });
    expect(validated.exitCode, validated.all).toBe(0);
    expect(live).toEqual(await useSidecar(await startPython()));
    expect(await useSidecar(await published(cli(play, { cwd }), gui))).toEqual(live);
  },
);

/** Gets each text into a result, an error, an event and the state. */
async function useTexts(sidecar, texts) {
  const answers = [];
  for (const text of texts) {
    for (const [tool, args] of [
      ["echo", {}],
      ["fail", { message: text }],
      ["emit", { events: [{ name: "note", payload: text }] }],
      ["set-state", todos(text)],
    ]) {
      answers.push(await send(sidecar, `/tools/conformance-${tool}`, { args: { text, ...args }, invokeId: "id" }));
    }
    answers.push(await send(sidecar, "/state"));
  }
  return withoutIds(answers);
}

test("a recording of a sidecar like pi, which merges events and coerces arguments, replays its answers and state", async () => {
  async function work(mock) {
    const answers = [];
    for (const [tool, args] of [
      ["todo", { action: "list" }],
      ["todo", { action: "create", subject: "Record me" }],
      ["todo", { action: "list" }],
      ["todo", { action: "get", id: 0 }],
      ["plan-enter", {}],
    ]) {
      answers.push(await send(mock, `/tools/${tool}`, { args, invokeId: "id" }), await send(mock, "/state"));
    }
    return withoutIds(answers);
  }
  const { live, replay } = await recordMock({ like: "pi" }, work);
  expect(await work(replay)).toEqual(live);
});

test("recorded text that looks like a placeholder replays unchanged", async () => {
  const texts = ["{{args.text}}", "{{count}}", "a {{ args }} b {{{count}}}", "{{!args.text}} {{!!count}} {{!other}}"];
  const work = (mock) => useTexts(mock, texts);
  const { live, replay } = await recordMock({}, async (proxy, mock) => {
    // No call causes this one, so it goes on the timeline, where `{{count}}` has a value.
    mock.pushEvent("ambient", texts);
    await eventually(() => expect(readFileSync(proxy.out, "utf8")).toContain("ambient"));
    return work(proxy);
  });
  expect((await replay.waitFor({ name: "ambient" }, 30_000)).body).toEqual(texts);
  expect(await work(replay)).toEqual(live);
  expect(replay.journal({ name: "note" }).map(({ body }) => body)).toEqual(texts);
});

test("any text replays unchanged from YAML", async () => {
  const pieces = [
    ..."\n\r\t #:-'\"\\{}!a0\u0085\u00a0\u2028\ufeff\u0000🌍",
    "\ud800",
    "{{",
    "}}",
    "args",
    "---",
    " #1",
  ];
  const texts = fc.sample(fc.string({ unit: fc.constantFrom(...pieces), size: "small" }), { seed: 1, numRuns: 2000 });
  const work = async (mock) =>
    withoutIds(await send(mock, "/tools/conformance-echo", { args: { text: "" }, invokeId: "i" }));
  const scenario = { tools: { "conformance-echo": { handler: () => ({ content: texts }) } } };
  const { live, replay } = await recordMock({ scenario }, work);
  expect(live.result.content).toEqual(texts);
  expect(await work(replay)).toEqual(live);
});

test("what a sidecar sends just after a call's end is played after it, and not as part of the call", async () => {
  function handler(_args, { put, background }) {
    put({ goal: "active" });
    background(async ({ sleep }) => {
      await sleep(10);
      put({ goal: "paused" });
    });
    return "Started";
  }
  async function work(sidecar, mock) {
    await send(sidecar, "/tools/start", { args: {} });
    const events = () => mock.journal().filter(({ kind, name }) => kind === "event" && name !== "state.changed");
    await eventually(() => expect(events()).toHaveLength(3));
    // By the time of this reply, the recorder has read the last event too.
    expect((await send(sidecar, "/state/goal")).result).toEqual({ goal: "paused" });
    return events().map(({ name, body }) => (name === "goal.changed" ? body : name));
  }
  const { live, replay } = await recordMock({ scenario: { tools: { start: { handler } } } }, work);
  expect(live).toEqual(["active", "tool.invoked", "paused"]);
  expect(await work(replay, replay)).toEqual(live);
});

test("what a terminal would act on is saved as an escape, and played as it was", async () => {
  const text = "a\u009b\u202e\u2028b";
  const call = (sidecar) => send(sidecar, "/tools/conformance-echo", { args: { text, [text]: 1 } });
  const { replay, out } = await recordMock({}, call);
  expect(readFileSync(out, "utf8")).not.toMatch(/[\u009b\u202e\u2028]/);
  expect((await call(replay)).result.details).toEqual({ text });
});
