import { Refusal } from "../../../mock-server/core/refusal.ts";
import {
  afterRefusing,
  answerInstead,
  changeResult,
  leakSlot,
  lostItsClient,
  runsDespite,
} from "../variant/changes.ts";
import { pause } from "../world.ts";
import { defect } from "./defect.ts";

export default [
  defect(
    "concurrency.side-by-side",
    "allows three calls at once",
    "Fewer than 4 calls fit at once",
    {},
    { maxConcurrent: 3 },
  ),
  defect("concurrency.side-by-side", "runs calls one after another", "POST /tools/conformance-log got no reply", {
    "invocation.runTool"(run) {
      let queue: Promise<unknown> = Promise.resolve();
      return (call) => {
        const result = queue.then(() => run(call));
        queue = result.catch(() => {});
        return result;
      };
    },
  }),
  defect("concurrency.own-results", "keeps the result in one shared place", "the invokeId in one of four results", {
    "invocation.perform"(perform) {
      let latest: Awaited<ReturnType<typeof perform>>;
      return async (call) => {
        latest = await perform(call);
        await pause(100);
        return latest;
      };
    },
  }),
  defect(
    "concurrency.routes-answer",
    "counts reads against the limit",
    "the answer to GET /state with 16 calls in flight",
    {
      "access.accept":
        (accept, { calls }) =>
        (req) => {
          if (req.path === "/state" && calls.inFlight().length >= calls.limit)
            throw new Refusal("rate_limited", "Busy");
          return accept(req);
        },
    },
  ),
  defect(
    "concurrency.routes-answer",
    "is unhealthy when full",
    "the answer to GET /health with 16 calls in flight",
    changeResult("GET /health", (health, _, { calls }) => ({
      ...health,
      healthy: calls.inFlight().length < calls.limit,
    })),
  ),
  defect(
    "concurrency.refusal",
    "refuses load with 500",
    "with 16 calls in flight answered 500 internal",
    answerInstead("rate_limited", "internal"),
  ),
  defect("concurrency.refusal", "runs the tool after refusing", "the calls began to run", runsDespite("rate_limited")),
  defect(
    "concurrency.refusal",
    "announces a call that it refused",
    "A call that was refused for load has a tool.invoked",
    afterRefusing("rate_limited", ({ events }, name, { invokeId }) =>
      events.push("tool.invoked", { toolCallId: "none", invokeId, name, ok: false, cancelled: false }),
    ),
  ),
  defect(
    "concurrency.limit",
    "allows 65 calls at once",
    "65 calls ran at once, and none was refused",
    {},
    { maxConcurrent: 65 },
  ),
  defect(
    "concurrency.frees-on-result",
    "keeps the slot of an echo",
    "Calls that had ended with a result left no room for the next",
    leakSlot((ending, { args }) => ending === "result" && "text" in args),
  ),
  defect(
    "concurrency.frees-on-error",
    "keeps the slot of a tool that threw",
    "fewer do after them",
    leakSlot((ending) => ending === "error"),
  ),
  defect(
    "concurrency.frees-on-error",
    "does so under a limit of 100",
    "fewer do after them",
    leakSlot((ending) => ending === "error"),
    { maxConcurrent: 100 },
  ),
  defect(
    "concurrency.frees-on-denial",
    "keeps the slot of a denied call",
    "fewer do after them",
    leakSlot((ending) => ending === "denial"),
  ),
  defect(
    "concurrency.frees-on-denial",
    "does so under a limit of 4",
    "fewer do after them",
    leakSlot((ending) => ending === "denial"),
    { maxConcurrent: 4 },
  ),
  defect(
    "concurrency.frees-on-refusal",
    "keeps a slot for invalid arguments",
    "fewer do after them",
    afterRefusing("invalid_args", ({ calls }) => calls.limit--),
  ),
  defect(
    "concurrency.frees-on-refusal",
    "keeps a slot for a conflict",
    "fewer do after them",
    afterRefusing("invoke_conflict", ({ calls }) => calls.limit--),
  ),
  defect(
    "concurrency.frees-on-cancel",
    "keeps the slot of a cancelled call",
    "fewer do after them",
    leakSlot((ending) => ending === "cancel"),
  ),
  defect(
    "concurrency.frees-on-cancel",
    "does so only during authorization",
    "fewer do after them",
    leakSlot((ending, { started }) => ending === "cancel" && !started),
  ),
  defect(
    "concurrency.frees-on-timeout",
    "keeps the slot of a call that timed out",
    "fewer do after them",
    leakSlot((ending, { started }) => ending === "timeout" && started),
  ),
  defect(
    "concurrency.frees-on-timeout",
    "does so only during authorization",
    "fewer do after them",
    leakSlot((ending, { started }) => ending === "timeout" && !started),
  ),
  defect(
    "concurrency.frees-on-disconnect",
    "keeps the slot of a call whose client has gone",
    "fewer do after them",
    leakSlot((_, call) => lostItsClient(call)),
  ),
  defect("concurrency.sustained", "loses one slot in 250 calls", "fewer do after them", {
    "calls.release"(release, { calls }) {
      let ended = 0;
      return (call) => {
        release(call);
        if (++ended % 250 === 0) calls.limit--;
      };
    },
  }),
  defect("concurrency.sustained", "counts its toolCallIds in one byte", "came twice", {
    "calls.toolCallId"() {
      let count = 0;
      return () => `call-${count++ % 256}`;
    },
  }),
  defect(
    "concurrency.frees-on-disconnect",
    "does so only during authorization",
    "fewer do after them",
    leakSlot((_, call) => lostItsClient(call) && !call.started),
  ),
  defect("concurrency.limit", "frees a cancelled call's slot again when its tool ends", "and more do now", {
    "invocation.runTool":
      (run, { calls }) =>
      (call) =>
        run(call).finally(() => call.args.ignoreAbort && call.signal.aborted && calls.limit++),
  }),
];
