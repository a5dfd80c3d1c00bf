import { Refusal } from "../../../mock-server/sidecar.ts";
import { answerInstead, fault, leakSlot, lostItsClient, pause } from "./fault.ts";
import { afterRefusing, runsDespite } from "./invocation.ts";

export const CONCURRENCY_FAULTS = [
  fault("concurrency.side-by-side", "allows three calls at once", {}, { maxConcurrent: 3 }),
  fault("concurrency.side-by-side", "runs calls one after another", {
    runTool(run) {
      let queue: Promise<unknown> = Promise.resolve();
      return (call) => {
        const result = queue.then(() => run(call));
        queue = result.catch(() => {});
        return result;
      };
    },
  }),
  fault("concurrency.own-results", "keeps the result in one shared place", {
    perform(perform) {
      let latest: Awaited<ReturnType<typeof perform>>;
      return async (call) => {
        latest = await perform(call);
        await pause(100);
        return latest;
      };
    },
  }),
  fault("concurrency.routes-answer", "counts reads against the limit", {
    accept:
      (accept, { calls, settings }) =>
      (req) => {
        if (req.path === "/state" && calls.inFlight().length >= settings.maxConcurrent)
          throw new Refusal("rate_limited", "Busy");
        return accept(req);
      },
  }),
  fault("concurrency.routes-answer", "is unhealthy when full", {
    health:
      (health, { calls, settings }) =>
      () =>
        Object.assign(health(), { healthy: calls.inFlight().length < settings.maxConcurrent }),
  }),
  fault("concurrency.refusal", "refuses load with 500", answerInstead("rate_limited", "internal")),
  fault("concurrency.refusal", "runs the tool after refusing", runsDespite("rate_limited")),
  fault(
    "concurrency.refusal",
    "announces a call that it refused",
    afterRefusing("rate_limited", ({ pushEvent }, name, { invokeId }) =>
      pushEvent("tool.invoked", { toolCallId: "none", invokeId, name, ok: false, cancelled: false }),
    ),
  ),
  fault("concurrency.limit", "allows 65 calls at once", {}, { maxConcurrent: 65 }),
  fault(
    "concurrency.frees-on-result",
    "keeps the slot of an echo",
    leakSlot((ending, { args }) => ending === "result" && "text" in args),
  ),
  fault(
    "concurrency.frees-on-error",
    "keeps the slot of a tool that threw",
    leakSlot((ending) => ending === "error"),
  ),
  fault(
    "concurrency.frees-on-error",
    "does so under a limit of 100",
    leakSlot((ending) => ending === "error"),
    { maxConcurrent: 100 },
  ),
  fault(
    "concurrency.frees-on-denial",
    "keeps the slot of a denied call",
    leakSlot((ending) => ending === "denial"),
  ),
  fault(
    "concurrency.frees-on-denial",
    "does so under a limit of 4",
    leakSlot((ending) => ending === "denial"),
    { maxConcurrent: 4 },
  ),
  fault(
    "concurrency.frees-on-refusal",
    "keeps a slot for invalid arguments",
    afterRefusing("invalid_args", ({ settings }) => settings.maxConcurrent--),
  ),
  fault(
    "concurrency.frees-on-refusal",
    "keeps a slot for a conflict",
    afterRefusing("invoke_conflict", ({ settings }) => settings.maxConcurrent--),
  ),
  fault(
    "concurrency.frees-on-cancel",
    "keeps the slot of a cancelled call",
    leakSlot((ending) => ending === "cancel"),
  ),
  fault(
    "concurrency.frees-on-cancel",
    "does so only during authorization",
    leakSlot((ending, { started }) => ending === "cancel" && !started),
  ),
  fault(
    "concurrency.frees-on-timeout",
    "keeps the slot of a call that timed out",
    leakSlot((ending, { started }) => ending === "timeout" && started),
  ),
  fault(
    "concurrency.frees-on-timeout",
    "does so only during authorization",
    leakSlot((ending, { started }) => ending === "timeout" && !started),
  ),
  fault(
    "concurrency.frees-on-disconnect",
    "keeps the slot of a call whose client has gone",
    leakSlot((_, call) => lostItsClient(call)),
  ),
  fault("concurrency.sustained", "loses one slot in 250 calls", {
    calls(calls, { settings }) {
      let ended = 0;
      return {
        ...calls,
        release(call, ending) {
          calls.release(call, ending);
          if (++ended % 250 === 0) settings.maxConcurrent--;
        },
      };
    },
  }),
  fault("concurrency.sustained", "counts its toolCallIds in one byte", {
    ids(ids) {
      let count = 0;
      return { ...ids, toolCallId: () => `call-${count++ % 256}` };
    },
  }),
];
