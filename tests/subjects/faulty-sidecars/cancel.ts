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
  defect("cancel.needs-id", "turns any id into a string", "with invokeId: -7.25e+200 answered 404 not_found", {
    "invocation.cancel":
      (cancel) =>
      ({ invokeId }) =>
        cancel({ invokeId: invokeId === undefined ? undefined : String(invokeId) }),
  }),
  defect(
    "cancel.unknown-id",
    "says that it cancelled anything",
    "POST /cancel answered 200",
    answerInstead("not_found", { result: { cancelled: true, invokeId: "" } }),
  ),
  defect("cancel.finished-call", "keeps calls that have ended", "POST /cancel answered 200", {
    calls: (_calls) => ({ release() {} }),
  }),
  defect("cancel.not-remembered", "holds a cancel for a call to come", "answered 499 cancelled", {
    calls(calls) {
      const cancelled = new Set<string>();
      return {
        cancel: (invokeId) => cancelled.add(invokeId) && calls.cancel(invokeId),
        admit: (call) => (cancelled.has(call.invokeId) ? call.abort("Cancelled earlier") : calls.admit(call)),
      };
    },
  }),
  defect(
    "cancel.executing",
    "reports a cancelled call as a tool error",
    "answered 500 tool_error",
    answerInstead("cancelled", "tool_error"),
  ),
  defect(
    "cancel.executing",
    "leaves the id out of its answer",
    "$.invokeId is missing",
    changeResult("POST /cancel", () => ({ cancelled: true })),
  ),
  defect("cancel.executing", "says yes and does nothing", "The call had not ended", {
    calls: (_calls) => ({ cancel: () => true }),
  }),
  defect("cancel.aborts-tool", "answers 499 and lets the tool run on", "no call saw the abort", toolNeverSeesAbort),
  defect(
    "cancel.authorizing",
    "waits for the gateway",
    "call was answered only when the gateway's wait had ended",
    waitsForGateway,
  ),
  defect("cancel.authorizing", "knows a call only once its tool runs", "POST /cancel answered 404 not_found", {
    calls: (calls) => ({
      cancel: (id) => calls.inFlight().some(({ invokeId, started }) => invokeId === id && started) && calls.cancel(id),
    }),
  }),
  defect(
    "cancel.authorizing-never-runs",
    "answers 499 and runs the tool once it is allowed",
    "the calls began to run",
    runsOnceAllowed,
  ),
  defect(
    "cancel.only-its-call",
    "cancels every call",
    "POST /cancel answered 404 not_found",
    cancelAlso(() => true),
  ),
  defect(
    "cancel.only-its-call",
    "matches ids by their beginning",
    "beside the one that was cancelled was harmed",
    cancelAlso((other, invokeId) => other.invokeId.startsWith(invokeId)),
  ),
  defect("cancel.only-its-call", "ignores the letter case of ids", "POST /cancel answered 200", {
    calls: (calls) => ({ cancel: (invokeId) => calls.cancel(invokeId.toLowerCase()) }),
  }),
  defect(
    "cancel.never-200",
    "answers 200 when the tool finishes",
    "POST /tools/conformance-wait answered 200",
    answersWhateverTheToolDoes,
  ),
  defect("cancel.stubborn-tool", "waits for the tool", "call was answered only when the tool had ended", {
    "invocation.execute": (_, parts) => (call) =>
      parts.invocation.runTool(call).finally(() => call.signal.throwIfAborted()),
  }),
  defect("cancel.client-gone", "lets a running tool go on", "no call saw the abort", {
    "calls.onDisconnect": (abort) => (call) => (call.started ? undefined : abort(call)),
  }),
  defect("cancel.client-gone", "notices only once the tool runs", "the calls began to run", {
    "calls.onDisconnect": (abort) => (call) => (call.started ? abort(call) : undefined),
  }),
  defect("cancel.client-gone", "takes only a polite close for a hang-up", "(executing, reset)", {
    prepare({ server, calls }) {
      let isPolite = false;
      server.http.on("connection", (socket) =>
        socket.prependListener("close", (hadError) => {
          isPolite = !hadError;
        }),
      );
      const { onDisconnect } = calls;
      calls.onDisconnect = (call) => (isPolite ? onDisconnect(call) : undefined);
    },
  }),
];
