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
  "calls.release":
    (release, { calls }) =>
    (call) =>
      call.ending === ending ? void calls.limit++ : release(call),
});

export default [
  defect(
    "invoke.unknown-tool",
    "answers not_found",
    "answered 404 not_found",
    answerInstead("not_invocable", "not_found"),
  ),
  defect(
    "invoke.unknown-tool",
    "finds what objects inherit",
    "POST /tools/constructor answered 500 internal",
    answerInstead("not_invocable", "internal", ({ path }) => path.slice("/tools/".length) in {}),
  ),
  defect("invoke.exact-name", "ignores the letter case of names", "POST /tools/CONFORMANCE-ECHO answered 200", {
    "tools.find": (find) => (name) => find(name.toLowerCase()),
  }),
  defect("invoke.not-callable", "calls any listed tool", "POST /tools/conformance-inert answered 200", {
    "tools.find": (_, { tools }) => tools.get,
  }),
  defect("invoke.not-callable", "runs the tool after refusing", "the calls began to run", runsDespite("not_invocable")),
  defect(
    "invoke.result-shape",
    "leaves out the content",
    "$.content is missing",
    changeCall(() => ({ content: undefined })),
  ),
  defect("invoke.runs-once", "runs each echo twice", "the calls began to run", {
    "invocation.runTool": (run) => (call) => (isFixture(call, "echo") ? run(call).then(() => run(call)) : run(call)),
  }),
  defect(
    "invoke.absent-args",
    "refuses absent args",
    "with no args answered 400 invalid_args",
    changeArgs((args) => args ?? null),
  ),
  defect(
    "invoke.args-not-object",
    "takes null for no args",
    "with args: null answered 403 permission_denied",
    changeArgs((args) => args ?? {}),
  ),
  defect(
    "invoke.args-not-object",
    "takes an array for an object",
    "with args: [] answered 403 permission_denied",
    changeArgs((args) => (Array.isArray(args) ? {} : args)),
  ),
  defect(
    "invoke.args-required",
    "checks only the first required field",
    "POST /tools/conformance-progress answered 200",
    changeArgs((args) => ({ intervalMs: 1, ...Object(args) })),
  ),
  defect("invoke.args-required", "runs the tool after refusing", "the calls began to run", runsDespite("invalid_args")),
  defect(
    "invoke.args-type",
    "turns an object into a string",
    "POST /tools/conformance-echo answered 200",
    changeArgs((args) => (Object(args).text ? { ...Object(args), text: String(Object(args).text) } : args)),
  ),
  defect(
    "invoke.args-type",
    "checks only required fields",
    "POST /tools/conformance-echo answered 200",
    changeArgs((args) => ({ ...Object(args), key: String(Object(args).key) })),
  ),
  defect(
    "invoke.passes-values",
    "trims strings",
    "the content of the echo",
    changeText((text) => text.trim()),
  ),
  defect(
    "invoke.passes-values",
    "normalises Unicode",
    "the content of the echo",
    changeText((text) => text.normalize()),
  ),
  defect(
    "invoke.passes-values",
    "cuts long strings",
    "the content of the echo",
    changeText((text) => text.slice(0, 65_536)),
  ),
  defect(
    "invoke.passes-values",
    "drops the details",
    "the text in the details of the echo",
    changeCall(() => ({ details: undefined })),
  ),
  defect(
    "invoke.terminate",
    "drops terminate",
    "the result's terminate",
    changeCall(() => ({ terminate: undefined })),
  ),
  defect(
    "invoke.terminate",
    "sets terminate whenever it is given",
    "the result's terminate",
    changeCall(({ terminate }) => ({ terminate: terminate !== undefined })),
  ),
  defect(
    "invoke.tool-call-id",
    "uses the invokeId as toolCallId",
    "got the same toolCallId",
    changeCall(({ invokeId }) => ({ toolCallId: invokeId })),
  ),
  defect(
    "invoke.id-echoed",
    "changes the case of the invokeId",
    "the result's invokeId",
    changeCall(({ invokeId }) => ({ invokeId: String(invokeId).toLowerCase() })),
  ),
  defect(
    "invoke.id-assigned",
    "has an invokeId only when given one",
    "result of a call with no invokeId has none",
    changeCall(({ invokeId, toolCallId }) => ({ invokeId: invokeId === toolCallId ? undefined : invokeId })),
  ),
  defect(
    "invoke.id-echoed",
    "cuts the invokeId at 64 characters",
    "the result's invokeId",
    changeCall(({ invokeId }) => ({ invokeId: String(invokeId).slice(0, 64) })),
  ),
  defect("invoke.id-echoed", "keeps its calls in a plain object", "answered 409 invoke_conflict", {
    calls: (calls) => ({
      admit(call) {
        if (call.invokeId in {}) throw new Refusal("invoke_conflict", "In flight");
        calls.admit(call);
      },
    }),
  }),
  defect("invoke.id-assigned", "takes its ids from a clock", "answered 409 invoke_conflict", {
    "calls.invokeId": (usual) => (given) => usual(given, new Date().toTimeString()),
  }),
  defect(
    "invoke.tool-error",
    "answers 200 when the message is empty",
    "POST /tools/conformance-fail answered 200",
    changeReply("tool_error", ({ body }) =>
      String(body).includes('"error":""') ? { status: 200, body: '{"ok":true,"result":{}}' } : {},
    ),
  ),
  defect("invoke.tool-error", "answers internal", "answered 500 internal", answerInstead("tool_error", "internal")),
  defect(
    "invoke.tool-error",
    "takes an error that mentions an abort for a cancel",
    "answered 499 cancelled",
    changeReply("tool_error", ({ body }) =>
      String(body).includes("abort") ? { status: 499, body: String(body).replace("tool_error", "cancelled") } : {},
    ),
  ),
  defect(
    "invoke.id-conflict",
    "runs the second call after refusing",
    "the calls began to run",
    runsDespite("invoke_conflict"),
  ),
  defect(
    "invoke.id-conflict",
    "claims an id only once the tool runs",
    "with an invokeId that is in flight answered 200",
    {
      calls: (calls) => ({
        admit(call) {
          const authorizing = calls.inFlight().some(({ invokeId, started }) => invokeId === call.invokeId && !started);
          if (!authorizing) calls.admit(call);
        },
      }),
    },
  ),
  defect(
    "invoke.conflict-harmless",
    "aborts the first call",
    "The other call with that id was harmed",
    afterRefusing("invoke_conflict", ({ calls }, _, { invokeId }) => calls.cancel(String(invokeId))),
  ),
  defect(
    "invoke.conflict-harmless",
    "forgets the first call",
    "The other call with that id was harmed",
    afterRefusing("invoke_conflict", ({ calls }) => {
      for (const call of calls.inFlight()) calls.release(call);
    }),
  ),
  ...["result", "error", "denial", "cancel", "timeout"].map((ending) =>
    defect(
      "invoke.id-reusable",
      `keeps the id after the ending ${ending}`,
      "409 invoke_conflict",
      keepsIdAfter(ending),
    ),
  ),
  defect("invoke.id-outlives-tool", "forgets the id again when the tool ends", "POST /cancel answered 404 not_found", {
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
    "the content of the echo",
    changeResult("POST /tools/:name", (result) => ({ ...result, content: null })),
  ),
  defect("invoke.passes-values", "drops a byte order mark inside a text", "the content of the echo", {
    "bodies.parse": (parse) => (text) => parse(text.replace(/\ufeff|\\ufeff/gi, "")),
  }),
  defect("invoke.doubles", "keeps 16 digits of a small number", "the data in the live stream", {
    "events.push": (push) => (name, payload) =>
      push(
        name,
        JSON.parse(JSON.stringify(payload), (_, value) =>
          typeof value === "number" && value > 0 && value < 1e-20 ? Number(value.toPrecision(16)) : value,
        ),
      ),
  }),
  defect("invoke.needs-no-stream", "aborts its calls when the last stream closes", "After the last stream had closed", {
    "events.subscribe":
      (subscribe, { events, calls }) =>
      (stream) => {
        subscribe(stream);
        stream.request.onClose(() => events.subscribers.size === 0 && calls.abortAll("Nobody is watching"));
      },
  }),
  defect("invoke.exact-name", "matches a name up to the end of its line", "conformance-echo%0A answered 200", {
    "tools.find": (find) => (name) => find(name.split("\n")[0] ?? ""),
  }),
  defect("invoke.terminate", "keeps the last terminate that it was given", "the result's terminate", {
    "invocation.perform"(perform) {
      const defaults = {};
      return async (call) => ({ ...Object.assign(defaults, JSON.parse(JSON.stringify(await perform(call)))) });
    },
  }),
  defect("invoke.id-assigned", "cannot cancel by an id that it made up", "POST /cancel answered 404", {
    "calls.cancel":
      (cancel, { calls }) =>
      (id) =>
        !calls.inFlight().some(({ toolCallId }) => toolCallId === id) && cancel(id),
  }),
];
