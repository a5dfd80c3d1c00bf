import fc, { type Arbitrary } from "fast-check";
import type { Part, SubagentRecord, ToolCall, Turn, TurnMeta, TurnOrigin } from "../../../specs/conversation/index.ts";
import { id as anyId, cost, count, few, json, jsonObject, object, seq, text, timestamp } from "./values.ts";

const is = fc.constantFrom;
const callId = is("call-1", "call-2");
const toolState = is("pending", "running", "success", "error", "approval-pending", "approval-denied");

export const origin: Arbitrary<TurnOrigin> = fc.oneof(
  object({ kind: is("user-input", "notification", "inter-session", "replay") }),
  object({ kind: is("tool-return"), toolCallId: callId }),
  object({
    kind: is("synthetic"),
    reason: is("other", "skill-body", "system-reminder", "hook-output", "slash-command", "interrupt"),
  }),
  object({ kind: is("subagent-prompt"), parentToolCallId: callId }),
);

/** Tool calls whose subagents nest at most `depth` deep. */
export function toolCall(id = anyId, depth = 2): Arbitrary<ToolCall> {
  const call = object(
    {
      toolCallId: callId,
      name: text,
      caller: is("model", "server-tool", "mcp", "subagent"),
      state: toolState,
      input: json,
    },
    {
      provider: is("claude-code", "openclaw", "codex", "hermes"),
      mcpServer: text,
      output: json,
      errorText: text,
      sidecar: jsonObject,
      skill: object({ skillName: text }, { body: text }),
    },
  );
  if (depth === 0) return call;
  const subagent = object(
    {
      taskId: text,
      description: text,
      progress: few(text),
      status: is("running", "completed", "failed", "stopped"),
      transcript: few(turn(id, depth - 1)),
    },
    { usage: object({}, { totalTokens: count, toolUses: count, durationMs: count }) },
  );
  return fc.oneof(call, {
    weight: 2,
    arbitrary: fc.tuple(call, subagent).map(([call, subagent]) => ({ ...call, subagent })),
  });
}

export function part(id = anyId, depth = 2): Arbitrary<Part> {
  const citations = few(object({}, { url: text, title: text, quote: text }));
  return fc.oneof(
    { weight: 3, arbitrary: object({ type: is("text"), text }, { citations }) },
    { weight: 3, arbitrary: object({ type: is("tool-call"), call: toolCall(id, depth) }) },
    object({ type: is("reasoning"), text }, { redacted: fc.boolean(), signature: text, durationMs: count }),
    object({ type: is("file"), mediaType: text, url: text }, { filename: text }),
    object({ type: is("source-url"), url: text, sourceId: text }, { title: text }),
    object({ type: is("source-document"), mediaType: text, title: text, sourceId: text }),
    object({ type: is("data"), name: text, data: json }),
  );
}

function meta(apiMessageId: Arbitrary<string>): Arbitrary<TurnMeta> {
  const usage = object({}, { inputTokens: count, outputTokens: count, totalTokens: count, costUsd: cost });
  return object({}, { apiMessageId, model: text, provider: text, stopReason: text, durationMs: count, usage });
}

/** Turns with any field of the contract. */
export function turn(id = anyId, depth = 2): Arbitrary<Turn> {
  return object(
    { id, role: is("user", "assistant"), origin, parts: fc.array(part(id, depth), { maxLength: 3 }) },
    { seq, timestamp, parentTaskId: callId, meta: meta(id) },
  );
}

/** Turns of one simple part that mostly have a seq. They are cheap, so a log can hold many, and they often collide. */
export function briefTurn(id = anyId): Arbitrary<Turn> {
  const call = object({ toolCallId: callId, name: is("x"), caller: is("model"), state: toolState, input: is(null) });
  const part = fc.oneof(object({ type: is("text"), text }), object({ type: is("tool-call"), call }));
  const rest = object(
    { id, role: is("user", "assistant"), origin: object({ kind: is("user-input") }), parts: fc.tuple(part) },
    { timestamp },
  );
  return fc.tuple(rest, fc.option(seq, { freq: 4 })).map(([turn, seq]) => (seq === null ? turn : { ...turn, seq }));
}

/** A turn in whose tool call a subagent has taken another turn. */
export function nesting(outer: Turn, inner: Turn): Turn {
  const subagent: SubagentRecord = {
    taskId: "x",
    description: "x",
    progress: [],
    status: "running",
    transcript: [inner],
  };
  const call: ToolCall = {
    toolCallId: "call-1",
    name: "x",
    caller: "subagent",
    state: "running",
    input: null,
    subagent,
  };
  return { ...outer, parts: [{ type: "tool-call", call }] };
}
