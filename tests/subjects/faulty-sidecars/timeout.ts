import { Refusal } from "../../../mock-server/core/refusal.ts";
import {
  answersWhateverTheToolDoes,
  runsOnceAllowed,
  toolNeverSeesAbort,
  waitsForGateway,
} from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { later } from "../world.ts";
import { defect } from "./defect.ts";

const changeTimeout = (change: (ms: number) => number): Changes => ({
  "calls.armTimeout": (arm) => (call, ms) => arm(call, typeof ms === "number" ? change(ms) : ms),
});

export default [
  defect(
    "timeout.executing",
    "rounds up to whole seconds",
    "call timed out late",
    changeTimeout((ms) => Math.ceil(ms / 1000) * 1000),
  ),
  defect(
    "timeout.executing",
    "reads timeoutMs as seconds",
    "POST /tools/conformance-wait answered 200",
    changeTimeout((ms) => ms * 1000),
  ),
  defect(
    "timeout.executing",
    "times out at once",
    "answered 499 cancelled",
    changeTimeout(() => 1),
  ),
  defect("timeout.executing", "answers 499 and lets the tool run on", "no call saw the abort", toolNeverSeesAbort),
  defect("timeout.executing", "answers 504", "answered 504 timeout", {
    "replies.to": (reply) => (outcome, req) =>
      reply(
        outcome instanceof Refusal && outcome.message.includes("took over")
          ? new Refusal("timeout", "Too slow", 504)
          : outcome,
        req,
      ),
  }),
  defect(
    "timeout.authorizing",
    "waits for the gateway",
    "call was answered only when the gateway's wait had ended",
    waitsForGateway,
  ),
  defect(
    "timeout.authorizing",
    "answers 499 and runs the tool once it is allowed",
    "the calls began to run",
    runsOnceAllowed,
  ),
  defect(
    "timeout.never-200",
    "answers 200 when the tool finishes",
    "POST /tools/conformance-wait answered 200",
    answersWhateverTheToolDoes,
  ),
  defect("timeout.only-its-call", "leaves its timer running for the id", "answered 499 cancelled", {
    "calls.armTimeout":
      (_, { calls }) =>
      (call, ms) => {
        if (typeof ms === "number") later(ms, () => calls.cancel(call.invokeId));
        return () => {};
      },
  }),
  defect(
    "timeout.only-its-call",
    "allows half the time",
    "answered 499 cancelled",
    changeTimeout((ms) => ms / 2),
  ),
  defect(
    "timeout.zero",
    "times out at once on 0",
    "answered 499 cancelled",
    changeTimeout((ms) => ms || 1),
  ),
  defect(
    "timeout.huge",
    "overflows its timer",
    "answered 499 cancelled",
    changeTimeout((ms) => (ms >= 2 ** 31 ? 1 : ms)),
  ),
  defect(
    "timeout.huge",
    "counts nanoseconds in 64 bits",
    "answered 499 cancelled",
    changeTimeout((ms) => (BigInt.asIntN(64, BigInt(Math.ceil(ms)) * 1_000_000n) < 0n ? 1 : ms)),
  ),
  defect("timeout.none", "cuts every call at 30 s", "answered 499 cancelled", {
    "calls.armTimeout": (arm) => (call, ms) => arm(call, ms || 30_000),
  }),
  defect("timeout.none", "gives the gateway 10 s", "answered 499 cancelled", {
    "calls.armTimeout": (arm) => (call, ms) => arm(call, ms || (call.tool.name.endsWith("held") ? 10_000 : 0)),
  }),
  defect(
    "timeout.fraction",
    "takes only whole numbers",
    "with timeoutMs: 20.5 answered 200",
    changeTimeout((ms) => (Number.isInteger(ms) ? ms : 0)),
  ),
  defect("timeout.fraction", "rounds down to none", "with timeoutMs: 0.5 answered 200", changeTimeout(Math.floor)),
];
