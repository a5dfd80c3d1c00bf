import { type Context, isRefusal, type PartOverrides, Refusal } from "../../../mock-server/sidecar.ts";
import { answerInstead, changeReply, changeResult, fault, isFixture, runAnyway } from "./fault.ts";

const changeCall = (change: (result: Record<string, unknown>) => Record<string, unknown>) =>
  changeResult("POST /tools/:name", (result) => ({ ...result, ...change(result) }));

const changeArgs = (change: (args: unknown) => unknown): PartOverrides => ({
  validateArgs: (validate) => (tool, args) => validate(tool, change(args)),
});

const changeText = (change: (text: string) => string) =>
  changeArgs((args) =>
    typeof Object(args).text === "string" ? { ...Object(args), text: change(Object(args).text) } : args,
  );

/** Gives the right refusal, and does something else as well. */
export function afterRefusing(
  code: Parameters<typeof isRefusal>[1],
  act: (context: Context, name: string, body: Record<string, unknown>) => void,
): PartOverrides {
  return {
    invoke: (invoke, context) => (name, body, res) =>
      invoke(name, body, res).catch((error) => {
        if (isRefusal(error, code)) act(context, name, body);
        throw error;
      }),
  };
}

export const runsDespite = (code: Parameters<typeof isRefusal>[1]) =>
  afterRefusing(code, (context, name, { args }) => runAnyway(context, name, args));

const keepsIdAfter = (ending: string): PartOverrides => ({
  calls: (calls) => ({ ...calls, release: (call, how) => (how === ending ? undefined : calls.release(call, how)) }),
});

export const INVOCATION_FAULTS = [
  fault("invoke.unknown-tool", "answers not_found", answerInstead("not_invocable", "not_found")),
  fault(
    "invoke.unknown-tool",
    "finds what objects inherit",
    answerInstead("not_invocable", "internal", ({ path }) => path.slice("/tools/".length) in {}),
  ),
  fault("invoke.exact-name", "ignores the letter case of names", {
    catalogue: (catalogue) => ({ ...catalogue, find: (name) => catalogue.find(name.toLowerCase()) }),
  }),
  fault("invoke.not-callable", "calls any listed tool", {
    catalogue: (catalogue, context) => ({
      ...catalogue,
      find: (name) => context.tools().find((tool) => tool.name === name),
    }),
  }),
  fault("invoke.not-callable", "runs the tool after refusing", runsDespite("not_invocable")),
  fault(
    "invoke.result-shape",
    "leaves out the content",
    changeCall(() => ({ content: undefined })),
  ),
  fault("invoke.runs-once", "runs each echo twice", {
    runTool: (run) => (call) => (isFixture(call, "echo") ? run(call).then(() => run(call)) : run(call)),
  }),
  fault(
    "invoke.absent-args",
    "refuses absent args",
    changeArgs((args) => args ?? null),
  ),
  fault(
    "invoke.args-not-object",
    "takes null for no args",
    changeArgs((args) => args ?? {}),
  ),
  fault(
    "invoke.args-not-object",
    "takes an array for an object",
    changeArgs((args) => (Array.isArray(args) ? {} : args)),
  ),
  fault(
    "invoke.args-required",
    "checks only the first required field",
    changeArgs((args) => ({ intervalMs: 1, ...Object(args) })),
  ),
  fault("invoke.args-required", "runs the tool after refusing", runsDespite("invalid_args")),
  fault(
    "invoke.args-type",
    "turns an object into a string",
    changeArgs((args) => (Object(args).text ? { ...Object(args), text: String(Object(args).text) } : args)),
  ),
  fault(
    "invoke.args-type",
    "checks only required fields",
    changeArgs((args) => ({ ...Object(args), key: String(Object(args).key) })),
  ),
  fault(
    "invoke.passes-values",
    "trims strings",
    changeText((text) => text.trim()),
  ),
  fault(
    "invoke.passes-values",
    "normalises Unicode",
    changeText((text) => text.normalize()),
  ),
  fault(
    "invoke.passes-values",
    "cuts long strings",
    changeText((text) => text.slice(0, 65_536)),
  ),
  fault(
    "invoke.passes-values",
    "drops the details",
    changeCall(() => ({ details: undefined })),
  ),
  fault(
    "invoke.terminate",
    "drops terminate",
    changeCall(() => ({ terminate: undefined })),
  ),
  fault(
    "invoke.terminate",
    "sets terminate whenever it is given",
    changeCall(({ terminate }) => ({ terminate: terminate !== undefined })),
  ),
  fault(
    "invoke.tool-call-id",
    "uses the invokeId as toolCallId",
    changeCall(({ invokeId }) => ({ toolCallId: invokeId })),
  ),
  fault(
    "invoke.id-echoed",
    "changes the case of the invokeId",
    changeCall(({ invokeId }) => ({ invokeId: String(invokeId).toLowerCase() })),
  ),
  fault(
    "invoke.id-assigned",
    "has an invokeId only when given one",
    changeCall(({ invokeId, toolCallId }) => ({ invokeId: invokeId === toolCallId ? undefined : invokeId })),
  ),
  fault(
    "invoke.id-echoed",
    "cuts the invokeId at 64 characters",
    changeCall(({ invokeId }) => ({ invokeId: String(invokeId).slice(0, 64) })),
  ),
  fault("invoke.id-echoed", "keeps its calls in a plain object", {
    calls: (calls) => ({
      ...calls,
      admit(call) {
        if (call.invokeId in {}) throw new Refusal("invoke_conflict", "In flight");
        calls.admit(call);
      },
    }),
  }),
  fault("invoke.id-assigned", "takes its ids from a clock", {
    ids: (ids) => ({ ...ids, invokeId: (given) => ids.invokeId(given, new Date().toTimeString()) }),
  }),
  fault(
    "invoke.tool-error",
    "answers 200 when the message is empty",
    changeReply("tool_error", ({ body }) =>
      body.includes('"error":""') ? { status: 200, body: '{"ok":true,"result":{}}' } : {},
    ),
  ),
  fault("invoke.tool-error", "answers internal", answerInstead("tool_error", "internal")),
  fault(
    "invoke.tool-error",
    "takes an error that mentions an abort for a cancel",
    changeReply("tool_error", ({ body }) =>
      body.includes("abort") ? { status: 499, body: String(body).replace("tool_error", "cancelled") } : {},
    ),
  ),
  fault("invoke.id-conflict", "runs the second call after refusing", runsDespite("invoke_conflict")),
  fault("invoke.id-conflict", "claims an id only once the tool runs", {
    calls: (calls) => ({
      ...calls,
      admit(call) {
        const authorizing = calls.inFlight().some(({ invokeId, started }) => invokeId === call.invokeId && !started);
        if (!authorizing) calls.admit(call);
      },
    }),
  }),
  fault(
    "invoke.conflict-harmless",
    "aborts the first call",
    afterRefusing("invoke_conflict", ({ calls }, _, { invokeId }) => calls.cancel(String(invokeId))),
  ),
  fault(
    "invoke.conflict-harmless",
    "forgets the first call",
    afterRefusing("invoke_conflict", ({ calls }) => {
      for (const call of calls.inFlight()) calls.release(call, "error");
    }),
  ),
  ...["result", "error", "denial", "cancel", "timeout"].map((ending) =>
    fault("invoke.id-reusable", `keeps the id after the ending ${ending}`, keepsIdAfter(ending)),
  ),
  fault("invoke.id-outlives-tool", "forgets the id again when the tool ends", {
    runTool:
      (run, { calls }) =>
      (call) =>
        run(call).finally(() => {
          for (const holder of calls.inFlight()) if (holder.invokeId === call.invokeId) calls.release(holder, "result");
        }),
  }),
  fault("gateway.asked-first", "does not ask about tools that change nothing", {
    authorize: (authorize) => async (call) => (isFixture(call, "echo") ? undefined : authorize(call)),
  }),
  fault("gateway.asked-first", "starts the tool while it asks", {
    perform: (_, context) => async (call) => {
      const [{ content, details }] = await Promise.all([context.execute(call), context.authorize(call)]);
      return { toolCallId: call.toolCallId, invokeId: call.invokeId, content, details };
    },
  }),
  fault("gateway.denial", "gives a reason of its own", answerInstead("permission_denied", "permission_denied")),
  fault("gateway.denial", "answers unauthorized", answerInstead("permission_denied", "unauthorized")),
  fault(
    "gateway.denied-never-runs",
    "runs the tool just after refusing",
    afterRefusing("permission_denied", (context, name, { args }) => setTimeout(runAnyway, 20, context, name, args)),
  ),
];
