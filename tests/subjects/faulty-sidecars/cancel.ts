import type { Call } from "../../../mock-server/core/calls.ts";
import {
  answerInstead,
  answersWhateverTheToolDoes,
  changeResult,
  runsOnceAllowed,
  toolNeverSeesAbort,
  waitsForGateway,
} from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { defect } from "./defect.ts";

const cancelAlso = (chosen: (other: Call, invokeId: string) => boolean): Changes => ({
  calls: (calls) => ({
    cancel(invokeId) {
      for (const other of calls.inFlight()) if (chosen(other, invokeId)) other.abort("Cancelled with another");
      return calls.cancel(invokeId);
    },
  }),
});

export default [
  defect("cancel.needs-id", "turns any id into a string", {
    "invocation.cancel":
      (cancel) =>
      ({ invokeId }) =>
        cancel({ invokeId: invokeId === undefined ? undefined : String(invokeId) }),
  }),
  defect(
    "cancel.unknown-id",
    "says that it cancelled anything",
    answerInstead("not_found", { result: { cancelled: true, invokeId: "" } }),
  ),
  defect("cancel.finished-call", "keeps calls that have ended", { calls: (_calls) => ({ release() {} }) }),
  defect("cancel.not-remembered", "holds a cancel for a call to come", {
    calls(calls) {
      const cancelled = new Set<string>();
      return {
        cancel: (invokeId) => cancelled.add(invokeId) && calls.cancel(invokeId),
        admit: (call) => (cancelled.has(call.invokeId) ? call.abort("Cancelled earlier") : calls.admit(call)),
      };
    },
  }),
  defect("cancel.executing", "reports a cancelled call as a tool error", answerInstead("cancelled", "tool_error")),
  defect(
    "cancel.executing",
    "leaves the id out of its answer",
    changeResult("POST /cancel", () => ({ cancelled: true })),
  ),
  defect("cancel.executing", "says yes and does nothing", { calls: (_calls) => ({ cancel: () => true }) }),
  defect("cancel.aborts-tool", "answers 499 and lets the tool run on", toolNeverSeesAbort),
  defect("cancel.authorizing", "waits for the gateway", waitsForGateway),
  defect("cancel.authorizing", "knows a call only once its tool runs", {
    calls: (calls) => ({
      cancel: (id) => calls.inFlight().some(({ invokeId, started }) => invokeId === id && started) && calls.cancel(id),
    }),
  }),
  defect("cancel.authorizing-never-runs", "answers 499 and runs the tool once it is allowed", runsOnceAllowed),
  defect(
    "cancel.only-its-call",
    "cancels every call",
    cancelAlso(() => true),
  ),
  defect(
    "cancel.only-its-call",
    "matches ids by their beginning",
    cancelAlso((other, invokeId) => other.invokeId.startsWith(invokeId)),
  ),
  defect("cancel.only-its-call", "ignores the letter case of ids", {
    calls: (calls) => ({ cancel: (invokeId) => calls.cancel(invokeId.toLowerCase()) }),
  }),
  defect("cancel.never-200", "answers 200 when the tool finishes", answersWhateverTheToolDoes),
  defect("cancel.stubborn-tool", "waits for the tool", {
    "invocation.execute": (_, parts) => (call) =>
      parts.invocation.runTool(call).finally(() => call.signal.throwIfAborted()),
  }),
  defect("cancel.client-gone", "does not notice a client leaving", { "calls.onDisconnect": () => () => {} }),
  defect("cancel.client-gone", "notices only once the tool runs", {
    "calls.onDisconnect": (abort) => (call) => (call.started ? abort(call) : undefined),
  }),
];
