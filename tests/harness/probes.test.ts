import { expect, test } from "vitest";
import { changeEvent, changeResult } from "../subjects/variant/changes.ts";
import { checkVariant, findings, resultOf } from "../support/sidecars.ts";

const only = ["invoke.{result-shape,tool-call-id,id-*}", "events.{invoked-on-result,progress,shapes}", "replay.prompt"];
const probe = [
  { tool: "first", args: { secret: "of the first" } },
  { tool: "second", args: { secret: "of the second" } },
];

function realTools(calls = []) {
  return probe.map(({ tool: name }) => ({
    ...{ name, description: "", parameters: {}, guiCallable: true, mutating: false, owner: "agent" },
    async execute(_id, _args, _signal, onUpdate) {
      calls.push(name);
      onUpdate({ content: [] });
      return { content: [] };
    },
  }));
}

test("each probe is called a few times beside the fixture tools", async () => {
  const calls = [];
  expect(findings(await checkVariant({ tools: realTools(calls) }, { probe, only }))).toEqual([]);
  for (const { tool } of probe) expect(calls.filter((name) => name === tool)).toHaveLength(9);
});

const ofResult = (change) =>
  changeResult("POST /tools/:name", (result, { param }) => (param === "second" ? { ...result, ...change } : result));
const ofEvent = (event, change) => changeEvent(event, (data) => (data.name === "second" ? change(data) : data));

test.each([
  ["returns no content", "invoke.result-shape", ofResult({ content: undefined })],
  ["has no tool.invoked", "events.invoked-on-result", ofEvent("tool.invoked", () => undefined)],
  ["is announced as failed", "events.invoked-on-result", ofEvent("tool.invoked", (data) => ({ ...data, ok: false }))],
  ["reports under another id", "events.progress", ofEvent("tool.progress", (data) => ({ ...data, invokeId: "x" }))],
])("a probed tool that %s fails %s", async (_how, id, parts) => {
  const report = await checkVariant({ tools: realTools(), parts }, { probe, only });
  expect(findings(report)).toEqual([expect.stringMatching(`^${id}: `)]);
  expect(resultOf(report, id).repeat).toMatch(/--probe \S+UCL_PROBE:\S+ --probe \S+UCL_PROBE_2:/);
  expect(JSON.stringify(report)).not.toContain("of the second");
});
