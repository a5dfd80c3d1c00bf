import fc, { type Arbitrary } from "fast-check";
import type {
  AdapterEmit,
  ResultSummary,
  SessionSnapshot,
  StreamEvent,
  StreamPreview,
  SystemNotice,
  Turn,
} from "../../../specs/conversation/index.ts";
import { briefTurn, nesting, turn } from "./turns.ts";
import { id as anyId, timestamp as at, cost, count, few, json, object, text } from "./values.ts";

const is = fc.constantFrom;

export function notice(id = anyId): Arbitrary<SystemNotice> {
  return fc.oneof(
    object({ id, kind: is("compact"), at }, { metadata: json }),
    object({ id, kind: is("rate-limit"), at }, { info: json }),
    object({ id, kind: is("api-retry"), at, attempt: count, maxRetries: count, delayMs: count }, { error: text }),
    object({ id, kind: is("model-change"), at, model: text }, { prev: text }),
    object(
      {
        id,
        kind: is("hook"),
        at,
        hookId: is("hook-1", "hook-2"),
        hookName: text,
        event: text,
        status: is("started", "progress", "response"),
      },
      { output: text, exitCode: count, outcome: is("success", "error", "cancelled") },
    ),
    object({ id, kind: is("session-state"), at, state: is("idle", "running", "requires-action") }),
    object({
      id,
      kind: is("files-persisted"),
      at,
      files: few(text),
      failed: few(object({ filename: text, error: text })),
    }),
    object({ id, kind: is("elicitation"), at, server: text, elicitationId: text }),
  );
}

export const snapshot: Arbitrary<SessionSnapshot> = object(
  {
    sessionId: is("s1", "s2"),
    tools: few(text),
    mcpServers: few(object({ name: text, status: text })),
    plugins: few(object({ name: text, path: text })),
    skills: few(text),
    slashCommands: few(text),
    agents: few(text),
    updatedAt: at,
  },
  { model: text, cwd: text, permissionMode: text },
);

export const result: Arbitrary<ResultSummary> = object(
  {
    subtype: is(
      "success",
      "error_during_execution",
      "error_max_turns",
      "error_max_budget_usd",
      "error_max_structured_output_retries",
    ),
  },
  { cost, turns: count, durationMs: count },
);

export function preview(messageId = anyId): Arbitrary<StreamPreview> {
  const block = object({ index: is(0, 1, 2), kind: is("text", "reasoning"), text });
  const blocks = fc.uniqueArray(block, { maxLength: 3, selector: ({ index }) => index });
  return object({ messageId, parentToolUseId: is(null, "call-1", "call-2"), blocks });
}

export const asEvent = (turn: Turn): StreamEvent => ({ kind: "turn", turn });

export const turnEvent = (id = anyId): Arbitrary<StreamEvent> => fc.oneof(briefTurn(id), turn(id)).map(asEvent);
export const noticeEvent = (id = anyId): Arbitrary<StreamEvent> => object({ kind: is("notice"), notice: notice(id) });
export const snapshotEvent: Arbitrary<StreamEvent> = object({ kind: is("snapshot"), snapshot });
export const resultEvent: Arbitrary<StreamEvent> = object({ kind: is("result"), result });
export const previewEmit = (id = anyId): Arbitrary<AdapterEmit> =>
  object({ kind: is("preview"), preview: preview(id) });

export function streamEvent(id = anyId): Arbitrary<StreamEvent> {
  return fc.oneof(
    { weight: 7, arbitrary: turnEvent(id) },
    { weight: 3, arbitrary: noticeEvent(id) },
    snapshotEvent,
    resultEvent,
  );
}

/** Events and previews, with many turns that name a preview. */
export function adapterEmit(id = anyId): Arbitrary<AdapterEmit> {
  const final = fc.tuple(briefTurn(id), id).map(([turn, apiMessageId]): Turn => ({ ...turn, meta: { apiMessageId } }));
  const finalInSubagent = fc.tuple(briefTurn(id), final).map(([outer, inner]) => nesting(outer, inner));
  return fc.oneof(
    { weight: 7, arbitrary: previewEmit(id) },
    { weight: 2, arbitrary: final.map(asEvent) },
    { weight: 2, arbitrary: turnEvent(id) },
    { weight: 2, arbitrary: noticeEvent(id) },
    finalInSubagent.map(asEvent),
    snapshotEvent,
    resultEvent,
  );
}
