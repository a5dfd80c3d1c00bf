import { expect, test } from "vitest";
import { validateFiles, validateFrames } from "../../harness/index.ts";
import { ask, fileWith, jsonLines, RESULT } from "./frames.ts";

const findingsOf = ({ checks }) => checks.flatMap(({ findings = [] }) => findings);
const PROGRESS = { name: "todo", partial: { content: [{ type: "text", text: "half" }] } };
const event = (name, data) => `id: 1\nevent: ${name}\ndata: ${JSON.stringify(data)}\n\n`;

test.each([
  ["a capture of /events", event("own", { kind: "mine" }) + event("tool.progress", PROGRESS), /GET \/events/],
  ["one with no progress", `: connected\n\n${event("state.changed", {})}`, /GET \/events/],
  [
    "one as JSON Lines",
    jsonLines([1, 2].map((id) => ({ id, event: "tool.progress", data: PROGRESS }))),
    /GET \/events/,
  ],
  ["the reply of /state", JSON.stringify({ ok: true, result: { todos: [] } }), /a sidecar's reply/],
  [
    "the reply of /tools",
    JSON.stringify({ ok: true, result: [{ name: "todo", guiCallable: true }] }),
    /a sidecar's reply/,
  ],
  ["a report", JSON.stringify({ verdict: "fails", checks: [] }), /a report/],
])("%s gets one finding, which says what it is", async (_what, content, message) => {
  const report = await validateFiles([fileWith(content)]);
  expect(report.verdict).toBe("fails");
  expect(findingsOf(report)).toEqual([{ file: expect.any(String), message: expect.stringMatching(message) }]);
});

test("among frames, such a value is a frame that lacks its kind", async () => {
  const report = await validateFiles([fileWith(jsonLines([{ ok: true, result: {} }, ask("u"), RESULT]))]);
  expect(findingsOf(report)).toMatchObject([{ line: 1, path: "$.kind" }]);
});

test("frames in memory are judged as their JSON, and counted from 1", async () => {
  expect((await validateFrames([{ ...ask("u"), absent: undefined }, RESULT])).verdict).toBe("conforms");
  async function* frames() {
    yield* [ask("u"), { kind: "result", result: { subtype: 1n } }, { kind: "turn" }];
  }
  expect(findingsOf(await validateFrames(frames(), { name: "live" }))).toMatchObject([
    { file: "live", line: 2, message: expect.stringContaining("cannot be JSON") },
    { file: "live", line: 3, path: "$.turn" },
  ]);
  expect((await validateFrames([])).verdict).toBe("fails");
  await expect(validateFrames("capture.jsonl")).rejects.toThrow(/list of frames/);
});
