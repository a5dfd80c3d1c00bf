import { Call, call, cancel } from "../../steps/calls.ts";
import { expectSlotsKept, LARGEST_LIMIT } from "../../steps/capacity.ts";
import { expectThat, NO_FREE_SLOT, setUp } from "../../steps/expect.ts";
import { abandoned, expectConflict, held, inWindow, running } from "../../steps/in-flight.ts";
import { CALL_NOTHING } from "../../steps/routes.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import type { Check, Need } from "../check.ts";

/** What the calls are answered is for other checks to judge. */
function freesSlot(id: string, needs: Need[], endCall: (s: Sidecar) => Promise<unknown>): Check {
  return {
    id,
    needs: ["wait", "log", ...needs],
    phase: "early",
    plain: true,
    run: (s) =>
      expectSlotsKept(s, async (limit) => {
        // Under a limit too high to measure, it takes many lost slots to bring it into view.
        const [rounds, atOnce] = limit > LARGEST_LIMIT ? [9, 8] : limit < 8 ? [2, 1] : [1, 3];
        for (let round = 0; round < rounds; round++)
          await Promise.all(Array.from({ length: atOnce }, () => endCall(s)));
      }),
  };
}

/** These run before other checks can have used up a sidecar that loses slots, each relying only on those before it. */
export const SLOT_CHECKS: Check[] = [
  {
    id: "concurrency.frees-on-result",
    needs: ["echo"],
    phase: "early",
    plain: true,
    async run(s) {
      for (let calls = 0; calls <= LARGEST_LIMIT + 8; calls += 3) {
        const replies = await Promise.all([1, 2, 3].map(() => call(s, "echo", { text: "done" })));
        const refusal = replies.find(({ status }) => status === 429);
        expectThat(!refusal, "Calls that had ended with a result left no room for the next.", {
          shown: refusal && [refusal],
          cause: NO_FREE_SLOT,
        });
      }
    },
  },
  freesSlot("concurrency.frees-on-cancel", ["held"], async (s) => {
    await (await running(s)).call.cancelled();
    await inWindow(s, async (ms) => {
      const { call } = await held(s, ms);
      await cancel(s, call.id);
      await call.finished();
    });
  }),
  freesSlot("concurrency.frees-on-error", ["fail"], (s) => call(s, "fail", { message: "broke" })),
  freesSlot("concurrency.frees-on-denial", ["denied"], (s) => call(s, "denied", {})),
  freesSlot("concurrency.frees-on-refusal", ["echo", "inert"], async (s) => {
    await s.send(CALL_NOTHING);
    await call(s, "inert", {});
    await call(s, "echo", {});
    const first = (await running(s)).call;
    await setUp(s.run.planned, "invoke.id-conflict", () => expectConflict(s, first.id));
    await first.release();
  }),
  freesSlot("concurrency.frees-on-disconnect", [], (s) => inWindow(s, (ms) => abandoned(s, ms))),
  freesSlot("concurrency.frees-on-timeout", ["held"], async (s) => {
    await new Call(s, "wait", { ms: 200 }, { timeoutMs: 15 }).finished();
    await new Call(s, "held", { ms: 100 }, { timeoutMs: 5 }).finished();
  }),
];
