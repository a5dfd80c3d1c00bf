import { NotRun } from "../../../runner/outcomes.ts";
import { Call, call, cancel, echoed, fixturePath, sendCall } from "../../steps/calls.ts";
import { expectEqual, expectOk, setUp } from "../../steps/expect.ts";
import { expectConflict, held, running, Tally } from "../../steps/in-flight.ts";
import { type Sidecar, unique } from "../../steps/sidecar.ts";
import type { Check } from "../check.ts";

/** Each way in which a call can end. What it is answered is for other checks to judge. */
const ENDINGS: Record<string, (s: Sidecar, invokeId: string) => Promise<unknown>> = {
  "a result": (s, invokeId) => call(s, "echo", { text: "first" }, { invokeId }),
  "an error": (s, invokeId) => call(s, "fail", { message: "first" }, { invokeId }),
  "a denial": (s, invokeId) => call(s, "denied", {}, { invokeId }),
  "invalid arguments": (s, invokeId) => call(s, "echo", {}, { invokeId }),
  "a time-out": (s, invokeId) => new Call(s, "wait", { ms: 200 }, { invokeId, timeoutMs: 10 }).finished(),
  "a time-out during authorization": (s, invokeId) =>
    new Call(s, "held", { ms: 60 }, { invokeId, timeoutMs: 10 }).finished(),
  "a cancel": async (s, invokeId) => (await running(s, {}, { invokeId })).call.cancelled(),
};

export const INVOKE_ID_CHECKS: Check[] = [
  {
    id: "invoke.id-conflict",
    needs: ["echo", "wait", "held", "log"],
    calls: 3,
    async run(s) {
      const second = new Tally(s);
      const { call: executing } = await running(s);
      await expectConflict(s, executing.id, second.key);
      await second.expect("started", 0);
      await expectConflict(s, (await held(s, s.window())).call.id);
    },
  },
  {
    id: "invoke.conflict-harmless",
    needs: ["echo", "wait", "log"],
    async run(s) {
      const { call: first, tally } = await running(s);
      await setUp(s.run.planned, "invoke.id-conflict", () => expectConflict(s, first.id));
      await tally.expect("aborted", 0);
      // A refusal that cleans up after itself would have freed the first call's id.
      await expectConflict(s, first.id);
      await first.cancelled();
    },
  },
  {
    id: "invoke.id-reusable",
    needs: ["echo", "fail", "denied", "wait", "held", "log"],
    async run(s) {
      for (const [ending, endCall] of Object.entries(ENDINGS)) {
        const invokeId = unique("call");
        await endCall(s, invokeId);
        const note = `with the id of a call that ended in ${ending}`;
        const reply = await sendCall(s, {
          method: "POST",
          path: fixturePath("echo"),
          json: { args: { text: ending }, invokeId },
          note,
        });
        expectEqual("The echo under a reused id", echoed(reply), ending);
      }
    },
  },
  {
    id: "invoke.id-outlives-tool",
    needs: ["echo", "wait", "log"],
    calls: 3,
    async run(s) {
      const ms = s.window();
      const { call: first, tally } = await running(s, { ms, ignoreAbort: true });
      const fields = { invokeId: first.id };
      expectOk(await cancel(s, first.id));
      await first.finished();
      // A sidecar may hold the id until the tool has ended, which is as safe.
      const isFree = () => call(s, "echo", { text: "free" }, fields);
      expectOk(await s.poll(isFree, ({ succeeded }) => succeeded, ms + s.timeoutMs));
      const second = await running(s, {}, fields);
      const overlapped = (await tally.read()).finished === 0;
      await s.pause(Math.max(0, ms + 20 - first.age()));
      await tally.toolEnded();
      await second.call.cancelled();
      if (overlapped || s.attempt.isSecond) return;
      throw new NotRun("The first tool had ended before its id was used again.");
    },
  },
];
