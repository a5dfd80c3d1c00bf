import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createParser } from "eventsource-parser";
import { expect, onTestFinished, test } from "vitest";
import { startMock } from "../../mock-server/index.ts";
import { startRecording } from "../../mock-server/record/index.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { eventually, published, send, startPython } from "./helpers.ts";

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

const withoutIds = (value) =>
  JSON.parse(JSON.stringify(value, (key, item) => (/^(toolCallId|sessionId)$/.test(key) ? undefined : item)));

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

test("a recording of a sidecar like pi, which merges its live events, replays its answers and state", async () => {
  async function work(mock) {
    const answers = [];
    for (const [tool, args] of [
      ["todo", { action: "list" }],
      ["todo", { action: "create", subject: "Record me" }],
      ["todo", { action: "list" }],
      ["plan-enter", {}],
    ]) {
      answers.push(await send(mock, `/tools/${tool}`, { args, invokeId: "id" }), await send(mock, "/state"));
    }
    return withoutIds(answers);
  }
  const pi = await startMock({ like: "pi" });
  onTestFinished(() => pi.close());
  const out = join(scratchFolder(), "pi.yml");
  const recording = await startRecording({ origin: pi.origin, token: pi.token, out, onWarning: expect.unreachable });
  const live = await work({ origin: recording.origin, token: pi.token }).finally(recording.stop);
  const replay = await startMock({ scenario: out });
  onTestFinished(() => replay.close());
  expect(await work(replay)).toEqual(live);
});
