import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { validateFiles } from "../../harness/files/index.ts";
import { VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { ROOT } from "../support/cli.ts";
import { ask, call, fileWith, jsonLines, placesIn, RESULT, subagent, turn } from "./frames.ts";

const FIXTURES = join(ROOT, "tests/subjects/conversations");
const STATE = "$.turn.parts[0].call.state";

const FINDINGS = {
  "good-capture.sse": [],
  "good-interleaved.jsonl": [],
  "good-replay.json": [],
  "good-stops-mid-run.jsonl": [],
  "good-subagent.jsonl": [],
  "good-subagent-own-ids.jsonl": [],
  "good-with-warnings.jsonl": [
    "stream.call-input:2 $.turn.parts[0].call.input",
    "stream.known-provider:2 $.turn.parts[0].call.provider",
    "stream.shared-message-id:5 $.turn.meta.apiMessageId",
    "stream.turn-after-end:7 $.turn",
    "stream.preview-after-turn:3 $.preview.messageId",
    "stream.preview-restarts:4 $.preview.blocks[0].text",
    "stream.preview-left-open:8 $.preview.messageId",
  ],
  "bad-cut-off.jsonl": ["file.json:2"],
  "bad-only-control.jsonl": ["file.has-events"],
  "bad-duplicate-card.jsonl": ["stream.duplicate-call:3 $.turn.parts[0].call.toolCallId"],
  "bad-endless-spinner.jsonl": [`stream.unfinished-call:2 ${STATE}`],
  "bad-tool-restarts.jsonl": [`stream.restarted-call:7 ${STATE}`],
  "bad-schema.jsonl": [
    "stream.schema:1 $.turn.seq",
    "stream.schema:2 $.turn.parts[0].call.subagent.transcript[0].parts[0].type",
    "stream.schema:3 $.parentToolUseId",
  ],
};

test.each(readdirSync(FIXTURES))("%s has exactly its own findings", async (name) => {
  const report = await validateFiles([join(FIXTURES, name)]);
  expect([...placesIn(report), ...placesIn(report, "should")]).toEqual(FINDINGS[name]);
  expect(report.verdict).toBe(name.startsWith("good-") ? "conforms" : "fails");
});

test("every rule on streams fires on a fixture", () => {
  const fired = Object.values(FINDINGS).flat().join(" ");
  const silent = VALIDATE_REQUIREMENTS.map(({ id }) => id).filter((id) => !fired.includes(id));
  expect(silent).toEqual(["file.discovery", "file.scenario"]);
});

const at = (state, id = "a") => turn(id, [call("c", state)]);
const IDLE = { type: "status", activity: "idle" };
const on = (sessionId, workspaceId, frame) => ({ ...frame, sessionId, workspaceId });

test.each([
  ["a result ends a run", [at("pending"), RESULT], ["unfinished-call:1"]],
  ["an error frame ends a run", [at("running"), { kind: "error", content: "no" }], ["unfinished-call:1"]],
  ["an idle status ends a run", [at("running"), IDLE], ["unfinished-call:1"]],
  ["a later run does not excuse a spinner", [at("running"), RESULT, ask("u"), turn("b")], ["unfinished-call:1"]],
  ["a late version of a turn is of the ended run", [turn("a"), RESULT, at("running")], ["unfinished-call:3"]],
  ["a call may finish after its run", [at("running"), RESULT, at("success")], []],
  ["a call may wait for approval", [at("approval-pending"), RESULT], []],
  ["a call may be approved in the next run", [at("approval-pending"), RESULT, ask("u"), at("running")], []],
  ["an idle status before the run ends nothing", [IDLE, at("running")], []],
  [
    "a subagent's call spins too",
    [turn("a", [subagent("s", "success", at("running"))]), RESULT],
    ["unfinished-call:1"],
  ],
  ["a card may move to another turn", [at("running"), at("running", "b"), turn("a")], []],
  ["a subagent has ids of its own", [at("success"), turn("b", [subagent("s", "running", at("running"))])], []],
  [
    "so has each of two subagents",
    [turn("a", [subagent("s", "success", at("success")), subagent("t", "running", at("running"))])],
    [],
  ],
  [
    "a card stands twice in one subagent's transcript",
    [turn("b", [subagent("s", "success", at("success", "x"), at("success", "y"))])],
    ["duplicate-call:1"],
  ],
  [
    "a subagent's call restarts",
    ["success", "running"].map((state) => turn("b", [subagent("s", "running", at(state))])),
    ["restarted-call:2"],
  ],
  ["a failed call restarts", [at("error"), at("pending")], ["restarted-call:2"]],
  [
    "a denied call restarts by way of approval",
    [at("approval-denied"), at("approval-pending"), at("running")],
    ["restarted-call:3"],
  ],
  ["a running call may go back to pending", [at("running"), at("pending")], []],
  ["another session's end ends nothing", [on("1", "w", at("running")), on("2", "w", IDLE)], []],
  ["workspaces are apart", [on("1", "v", at("success")), on("1", "w", at("running", "b"))], []],
  [
    "a frame need not name its workspace",
    [on("1", "w", at("running")), on("1", undefined, IDLE)],
    ["unfinished-call:1"],
  ],
  ["ids may be named like built-ins", [on("__proto__", "w", turn("__proto__", [call("constructor", "success")]))], []],
  [
    "a wrong field hides no other finding",
    [at("success"), turn("b", [call("c", "success")], { seq: null })],
    ["schema:2", "duplicate-call:2"],
  ],
  [
    "any JSON at all may be a frame",
    [turn("a"), null, 7, { kind: "turn" }, { kind: "typo" }, {}],
    [2, 3, 4, 5, 6].map((line) => `schema:${line}`),
  ],
])("%s", async (_, frames, expected) => {
  const places = placesIn(await validateFiles([fileWith(jsonLines(frames))]));
  expect(places.map((place) => place.split(" ")[0].replace("stream.", ""))).toEqual(expected);
});

test("files are judged apart", async () => {
  const files = [at("success"), at("running", "b")].map((frame) => fileWith(jsonLines([frame])));
  expect((await validateFiles(files)).verdict).toBe("conforms");
});

test("findings past the limit are counted", async () => {
  const frames = Array.from({ length: 130 }, (_, index) =>
    turn(`t${index}`, [call(`c${index}`, "success", { input: undefined })]),
  );
  const { checks } = await validateFiles([fileWith(jsonLines(frames))], { only: ["stream.call-input"], strict: true });
  expect(checks[0].message).toBe("130 findings, of which 100 are listed.");
});
