import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { validatorFor } from "../../specs/compile-validator.ts";
import { ROOT } from "../support/cli.ts";

const FOLDER = join(ROOT, "specs/schemas");
const schema = (name) => JSON.parse(readFileSync(join(FOLDER, name), "utf8"));
const problems = (name, value) =>
  validatorFor(schema(`${name}.json`))(value).map(({ path, message }) => `${path} ${message}`);

const turn = (parts) => ({ id: "t", role: "assistant", origin: { kind: "user-input" }, parts });
function insideSubagents(depth, part) {
  if (depth === 0) return turn([part]);
  const subagent = {
    taskId: "s",
    description: "",
    progress: [],
    status: "running",
    transcript: [insideSubagents(depth - 1, part)],
  };
  return turn([
    { type: "tool-call", call: { toolCallId: "c", name: "Task", caller: "model", state: "running", subagent } },
  ]);
}

test.for(readdirSync(FOLDER))("%s compiles in a plain Ajv", (name) => {
  expect(new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(schema(name))).toBeTypeOf("function");
});

test("one wrong field gives one error with its path, however deep", () => {
  const event = { kind: "turn", turn: insideSubagents(3, { type: "text", text: 5 }) };
  const path = `$.turn${".parts[0].call.subagent.transcript[0]".repeat(3)}.parts[0].text`;
  expect(problems("stream-event", event)).toEqual([`${path} must be string`]);
  expect(new Ajv().validate(schema("stream-event.json"), event)).toBe(false);
});

test("a wrong or missing tag is one error", () => {
  expect(problems("envelope", { ok: "yes", result: 1 })).toEqual(["$.ok must be one of false, true"]);
  expect(problems("envelope", { ok: false })).toEqual(["$.error is missing"]);
  expect(problems("stream-event", { turn: {} })).toEqual(["$.kind is missing"]);
});

test("unknown fields pass", () => {
  const event = { kind: "turn", extra: 1, turn: insideSubagents(1, { type: "text", text: "", extra: 1 }) };
  expect(problems("stream-event", event)).toEqual([]);
  expect(problems("cancel-result", { cancelled: true, invokeId: "a", extra: 1 })).toEqual([]);
});

test("the schemas follow the wire where the contract differs", () => {
  expect(problems("invoke-result", { toolCallId: "a", invokeId: "b", content: [] })).toEqual([]);
  expect(problems("invoke-result", { toolCallId: "a", content: [], details: {} })).toEqual(["$.invokeId is missing"]);
});

test("null stays apart from absent", () => {
  const state = {
    workflow: null,
    todos: [],
    goal: null,
    plan: null,
    teammates: [],
    approvalMode: null,
    sessionId: null,
  };
  expect(problems("state", state)).toEqual(["$.swarm is missing"]);
});
