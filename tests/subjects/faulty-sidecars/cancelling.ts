import { type Call, type PartOverrides, Refusal } from "../../../mock-server/sidecar.ts";
import { answerInstead, changeResult, deaf, fault, isFixture } from "./fault.ts";

const cancelAlso = (chosen: (other: Call, invokeId: string) => boolean): PartOverrides => ({
  calls: (calls) => ({
    ...calls,
    cancel(invokeId) {
      for (const other of calls.inFlight()) if (chosen(other, invokeId)) other.abort("Cancelled with another");
      return calls.cancel(invokeId);
    },
  }),
});

const changeTimeout = (change: (ms: number) => number): PartOverrides => ({
  armTimeout: (arm) => (call, ms) => arm(call, typeof ms === "number" ? change(ms) : ms),
});

const toolNeverSeesAbort: PartOverrides = { runTool: (run) => (call) => run(deaf(call)) };
const answersWhateverTheToolDoes: PartOverrides = {
  execute: (_, context) => (call) =>
    context.runTool(call).catch((error) => {
      throw call.signal.aborted ? call.signal.reason : error;
    }),
};
const waitsForGateway: PartOverrides = { authorize: (authorize) => (call) => authorize(deaf(call)) };
const runsOnceAllowed: PartOverrides = {
  perform: (perform, context) => (call) => {
    if (!isFixture(call, "held")) return perform(call);
    const aborted = new Promise<never>((_, reject) =>
      call.signal.addEventListener("abort", () => reject(call.signal.reason)),
    );
    return Promise.race([
      aborted,
      context
        .authorize(deaf(call))
        .then(() => context.runTool(deaf(call)))
        .then(() => ({ toolCallId: call.toolCallId, invokeId: call.invokeId, content: [] })),
    ]);
  },
};

export const CANCELLING_FAULTS = [
  fault("cancel.needs-id", "turns any id into a string", {
    cancel:
      (cancel) =>
      ({ invokeId }) =>
        cancel({ invokeId: invokeId === undefined ? undefined : String(invokeId) }),
  }),
  fault(
    "cancel.unknown-id",
    "says that it cancelled anything",
    answerInstead("not_found", { result: { cancelled: true, invokeId: "" } }),
  ),
  fault("cancel.finished-call", "keeps calls that have ended", { calls: (calls) => ({ ...calls, release() {} }) }),
  fault("cancel.not-remembered", "holds a cancel for a call to come", {
    calls(calls) {
      const cancelled = new Set<string>();
      return {
        ...calls,
        cancel: (invokeId) => cancelled.add(invokeId) && calls.cancel(invokeId),
        admit: (call) => (cancelled.has(call.invokeId) ? call.abort("Cancelled earlier") : calls.admit(call)),
      };
    },
  }),
  fault("cancel.executing", "reports a cancelled call as a tool error", answerInstead("cancelled", "tool_error")),
  fault(
    "cancel.executing",
    "leaves the id out of its answer",
    changeResult("POST /cancel", () => ({ cancelled: true })),
  ),
  fault("cancel.executing", "says yes and does nothing", { calls: (calls) => ({ ...calls, cancel: () => true }) }),
  fault("cancel.aborts-tool", "answers 499 and lets the tool run on", toolNeverSeesAbort),
  fault("cancel.authorizing", "waits for the gateway", waitsForGateway),
  fault("cancel.authorizing", "knows a call only once its tool runs", {
    calls: (calls) => ({
      ...calls,
      cancel: (id) => calls.inFlight().some(({ invokeId, started }) => invokeId === id && started) && calls.cancel(id),
    }),
  }),
  fault("cancel.authorizing-never-runs", "answers 499 and runs the tool once it is allowed", runsOnceAllowed),
  fault(
    "cancel.only-its-call",
    "cancels every call",
    cancelAlso(() => true),
  ),
  fault(
    "cancel.only-its-call",
    "matches ids by their beginning",
    cancelAlso((other, invokeId) => other.invokeId.startsWith(invokeId)),
  ),
  fault("cancel.only-its-call", "ignores the letter case of ids", {
    calls: (calls) => ({ ...calls, cancel: (invokeId) => calls.cancel(invokeId.toLowerCase()) }),
  }),
  fault("cancel.never-200", "answers 200 when the tool finishes", answersWhateverTheToolDoes),
  fault("cancel.stubborn-tool", "waits for the tool", {
    execute: (_, context) => (call) => context.runTool(call).finally(() => call.signal.throwIfAborted()),
  }),
  fault("cancel.client-gone", "does not notice a client leaving", { onDisconnect: () => () => {} }),
  fault("cancel.client-gone", "notices only once the tool runs", {
    onDisconnect: (abort) => (call) => (call.started ? abort(call) : undefined),
  }),
  fault(
    "timeout.executing",
    "rounds up to whole seconds",
    changeTimeout((ms) => Math.ceil(ms / 1000) * 1000),
  ),
  fault(
    "timeout.executing",
    "reads timeoutMs as seconds",
    changeTimeout((ms) => ms * 1000),
  ),
  fault(
    "timeout.executing",
    "times out at once",
    changeTimeout(() => 1),
  ),
  fault("timeout.executing", "answers 499 and lets the tool run on", toolNeverSeesAbort),
  fault("timeout.executing", "answers 504", {
    failure: (failure) => (error, req) =>
      String(error).includes("took over") ? new Refusal("timeout", "Too slow", 504) : failure(error, req),
  }),
  fault("timeout.authorizing", "waits for the gateway", waitsForGateway),
  fault("timeout.authorizing", "answers 499 and runs the tool once it is allowed", runsOnceAllowed),
  fault("timeout.never-200", "answers 200 when the tool finishes", answersWhateverTheToolDoes),
  fault("timeout.only-its-call", "leaves its timer running for the id", {
    armTimeout:
      (_, { calls }) =>
      (call, ms) => {
        if (typeof ms === "number") setTimeout(calls.cancel, ms, call.invokeId).unref();
        return () => {};
      },
  }),
  fault(
    "timeout.only-its-call",
    "allows half the time",
    changeTimeout((ms) => ms / 2),
  ),
  fault(
    "timeout.zero",
    "times out at once on 0",
    changeTimeout((ms) => ms || 1),
  ),
  fault(
    "timeout.huge",
    "overflows its timer",
    changeTimeout((ms) => (ms >= 2 ** 31 ? 1 : ms)),
  ),
];
