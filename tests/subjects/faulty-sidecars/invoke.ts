import { Refusal } from "../../../mock-server/core/refusal.ts";
import { afterRefusing, answerInstead, changeReply, changeResult, isFixture, runsDespite } from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { defect } from "./defect.ts";

const changeCall = (change: (result: Record<string, unknown>) => Record<string, unknown>) =>
  changeResult("POST /tools/:name", (result) => ({ ...result, ...change(result) }));

const changeArgs = (change: (args: unknown) => unknown): Changes => ({
  "tools.validateArgs": (validate) => (tool, args) => validate(tool, change(args)),
});

const changeText = (change: (text: string) => string) =>
  changeArgs((args) =>
    typeof Object(args).text === "string" ? { ...Object(args), text: change(Object(args).text) } : args,
  );

const keepsIdAfter = (ending: string): Changes => ({
  "calls.release": (release) => (call) => (call.ending === ending ? undefined : release(call)),
});

export default [
  defect("invoke.unknown-tool", "answers not_found", answerInstead("not_invocable", "not_found")),
  defect(
    "invoke.unknown-tool",
    "finds what objects inherit",
    answerInstead("not_invocable", "internal", ({ path }) => path.slice("/tools/".length) in {}),
  ),
  defect("invoke.exact-name", "ignores the letter case of names", {
    "tools.find": (find) => (name) => find(name.toLowerCase()),
  }),
  defect("invoke.not-callable", "calls any listed tool", {
    "tools.find": (_, { tools }) => tools.get,
  }),
  defect("invoke.not-callable", "runs the tool after refusing", runsDespite("not_invocable")),
  defect(
    "invoke.result-shape",
    "leaves out the content",
    changeCall(() => ({ content: undefined })),
  ),
  defect("invoke.runs-once", "runs each echo twice", {
    "invocation.runTool": (run) => (call) => (isFixture(call, "echo") ? run(call).then(() => run(call)) : run(call)),
  }),
  defect(
    "invoke.absent-args",
    "refuses absent args",
    changeArgs((args) => args ?? null),
  ),
  defect(
    "invoke.args-not-object",
    "takes null for no args",
    changeArgs((args) => args ?? {}),
  ),
  defect(
    "invoke.args-not-object",
    "takes an array for an object",
    changeArgs((args) => (Array.isArray(args) ? {} : args)),
  ),
  defect(
    "invoke.args-required",
    "checks only the first required field",
    changeArgs((args) => ({ intervalMs: 1, ...Object(args) })),
  ),
  defect("invoke.args-required", "runs the tool after refusing", runsDespite("invalid_args")),
  defect(
    "invoke.args-type",
    "turns an object into a string",
    changeArgs((args) => (Object(args).text ? { ...Object(args), text: String(Object(args).text) } : args)),
  ),
  defect(
    "invoke.args-type",
    "checks only required fields",
    changeArgs((args) => ({ ...Object(args), key: String(Object(args).key) })),
  ),
  defect(
    "invoke.passes-values",
    "trims strings",
    changeText((text) => text.trim()),
  ),
  defect(
    "invoke.passes-values",
    "normalises Unicode",
    changeText((text) => text.normalize()),
  ),
  defect(
    "invoke.passes-values",
    "cuts long strings",
    changeText((text) => text.slice(0, 65_536)),
  ),
  defect(
    "invoke.passes-values",
    "drops the details",
    changeCall(() => ({ details: undefined })),
  ),
  defect(
    "invoke.terminate",
    "drops terminate",
    changeCall(() => ({ terminate: undefined })),
  ),
  defect(
    "invoke.terminate",
    "sets terminate whenever it is given",
    changeCall(({ terminate }) => ({ terminate: terminate !== undefined })),
  ),
  defect(
    "invoke.tool-call-id",
    "uses the invokeId as toolCallId",
    changeCall(({ invokeId }) => ({ toolCallId: invokeId })),
  ),
  defect(
    "invoke.id-echoed",
    "changes the case of the invokeId",
    changeCall(({ invokeId }) => ({ invokeId: String(invokeId).toLowerCase() })),
  ),
  defect(
    "invoke.id-assigned",
    "has an invokeId only when given one",
    changeCall(({ invokeId, toolCallId }) => ({ invokeId: invokeId === toolCallId ? undefined : invokeId })),
  ),
  defect(
    "invoke.id-echoed",
    "cuts the invokeId at 64 characters",
    changeCall(({ invokeId }) => ({ invokeId: String(invokeId).slice(0, 64) })),
  ),
  defect("invoke.id-echoed", "keeps its calls in a plain object", {
    calls: (calls) => ({
      admit(call) {
        if (call.invokeId in {}) throw new Refusal("invoke_conflict", "In flight");
        calls.admit(call);
      },
    }),
  }),
  defect("invoke.id-assigned", "takes its ids from a clock", {
    "calls.invokeId": (usual) => (given) => usual(given, new Date().toTimeString()),
  }),
  defect(
    "invoke.tool-error",
    "answers 200 when the message is empty",
    changeReply("tool_error", ({ body }) =>
      String(body).includes('"error":""') ? { status: 200, body: '{"ok":true,"result":{}}' } : {},
    ),
  ),
  defect("invoke.tool-error", "answers internal", answerInstead("tool_error", "internal")),
  defect(
    "invoke.tool-error",
    "takes an error that mentions an abort for a cancel",
    changeReply("tool_error", ({ body }) =>
      String(body).includes("abort") ? { status: 499, body: String(body).replace("tool_error", "cancelled") } : {},
    ),
  ),
  defect("invoke.id-conflict", "runs the second call after refusing", runsDespite("invoke_conflict")),
  defect("invoke.id-conflict", "claims an id only once the tool runs", {
    calls: (calls) => ({
      admit(call) {
        const authorizing = calls.inFlight().some(({ invokeId, started }) => invokeId === call.invokeId && !started);
        if (!authorizing) calls.admit(call);
      },
    }),
  }),
  defect(
    "invoke.conflict-harmless",
    "aborts the first call",
    afterRefusing("invoke_conflict", ({ calls }, _, { invokeId }) => calls.cancel(String(invokeId))),
  ),
  defect(
    "invoke.conflict-harmless",
    "forgets the first call",
    afterRefusing("invoke_conflict", ({ calls }) => {
      for (const call of calls.inFlight()) calls.release(call);
    }),
  ),
  ...["result", "error", "denial", "cancel", "timeout"].map((ending) =>
    defect("invoke.id-reusable", `keeps the id after the ending ${ending}`, keepsIdAfter(ending)),
  ),
  defect("invoke.id-outlives-tool", "forgets the id again when the tool ends", {
    "invocation.runTool":
      (run, { calls }) =>
      (call) =>
        run(call).finally(() => {
          for (const holder of calls.inFlight()) if (holder.invokeId === call.invokeId) calls.release(holder);
        }),
  }),
  defect(
    "invoke.passes-values",
    "gives null for content",
    changeResult("POST /tools/:name", (result) => ({ ...result, content: null })),
  ),
  defect("invoke.passes-values", "drops a byte order mark inside a text", {
    "bodies.parse": (parse) => (text) => parse(text.replace(/\ufeff|\\ufeff/gi, "")),
  }),
];
