import { NotRun, show } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { named } from "../http/event-stream.ts";
import { Call, call, cancel, echoed, fixturePath } from "../steps/calls.ts";
import { expectSlotsKept, fullLoad, LARGEST_LIMIT, Load, SMALLEST_LIMIT } from "../steps/capacity.ts";
import { History } from "../steps/events.ts";
import { expectEqual, expectError, expectFields, expectThat, NO_FREE_SLOT, setUp } from "../steps/expect.ts";
import { abandoned, expectConflict, held, running, Tally } from "../steps/in-flight.ts";
import { CALL_NOTHING, HARMLESS_REQUESTS, HEALTH } from "../steps/routes.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import type { Check, Need } from "./check.ts";

export const CONCURRENCY_CHECKS: Check[] = [
  {
    id: "concurrency.side-by-side",
    needs: ["wait", "log"],
    phase: "alone",
    async run(s) {
      const load = new Load(s);
      expectThat(await load.fits(SMALLEST_LIMIT), `Fewer than ${SMALLEST_LIMIT} calls fit at once.`, {
        shown: load.refusal ? [load.refusal] : [],
        reliesOn: ["concurrency.frees-*"],
      });
    },
  },
  {
    id: "concurrency.own-results",
    needs: ["echo", "wait", "fail"],
    calls: 4,
    async run(s) {
      for (let round = 0; round < 3; round++) {
        const slow = new Call(s, "wait", { ms: 20 });
        const failing = new Call(s, "fail", { message: "only this one" });
        const echoes = [unique("one"), unique("other")].map(
          (text) => new Call(s, "echo", { text }, { invokeId: text }),
        );
        for (const own of [...echoes, slow]) {
          const reply = await own.finished();
          expectEqual("The invokeId in one of four results", expectFields(reply).invokeId, own.id, reply);
          if (own !== slow) expectEqual("The echo in one of four results", echoed(reply), own.id, reply);
        }
        expectError(await failing.finished(), "tool_error");
      }
    },
  },
  {
    id: "concurrency.limit",
    needs: ["wait", "log"],
    phase: "alone",
    async run(s) {
      const { limit } = await fullLoad(s);
      expectThat(limit <= LARGEST_LIMIT, `${limit} calls ran at once, and none was refused.`, { shown: [] });
    },
  },
  {
    id: "concurrency.refusal",
    needs: ["echo", "wait", "log"],
    phase: "alone",
    async run(s) {
      const history = await History.begin(s);
      const { load, limit } = await fullLoad(s);
      if (limit > LARGEST_LIMIT)
        throw new NotRun(`It needs a limit of ${LARGEST_LIMIT} calls or fewer: see concurrency.limit.`);
      const tally = new Tally(s);
      const request = { note: `with ${limit} calls in flight` };
      const invokeId = unique("call");
      const oneMore = () => s.post(fixturePath("echo"), { args: { text: "late", key: tally.key }, invokeId }, request);
      // A refusal that frees a slot which it never took would let the second one in.
      for (const reply of [await oneMore(), await oneMore()]) {
        // A slot that is freed late may have looked taken. The second try waits for it.
        if (reply.succeeded) s.doubt();
        expectError(reply, "rate_limited");
      }
      await load.release();
      await tally.expect("started", 0);
      const stray = (await history.read()).find(named("tool.invoked", { invokeId }));
      expectThat(!stray, "A call that was refused for load has a tool.invoked.", {
        actual: stray?.data,
        shown: [history.live],
      });
    },
  },
  {
    id: "concurrency.routes-answer",
    needs: ["wait", "log"],
    phase: "alone",
    async run(s) {
      const reads = HARMLESS_REQUESTS.filter(({ method }) => method === "GET");
      async function readRoutes(note?: string) {
        const replies = await Promise.all(reads.map((read) => s.send({ ...read, note })));
        const health = replies[reads.indexOf(HEALTH)];
        return { statuses: replies.map(({ status }) => status), health, healthy: fieldsOf(health?.result).healthy };
      }
      const idle = await readRoutes();
      const { limit } = await fullLoad(s);
      const note = `with ${limit} calls in flight`;
      const full = await readRoutes(note);
      expectEqual(`The status of ${reads.map(({ path }) => path).join(", ")} ${note}`, full.statuses, idle.statuses);
      expectEqual(`The field healthy ${note}`, full.healthy, idle.healthy, ...(full.health ? [full.health] : []));
    },
  },
  {
    id: "concurrency.sustained",
    needs: ["echo", "wait", "log"],
    phase: "alone",
    plain: true,
    run: (s) =>
      expectSlotsKept(s, async (limit) => {
        const toolCallIds = new Set<unknown>();
        let left = s.run.slow ? 3000 : 300;
        const keepCalling = async () => {
          while (left > 0) {
            const text = `call ${left--}`;
            const reply = await call(s, "echo", { text });
            expectEqual("The echo", echoed(reply), text, reply);
            const { toolCallId } = expectFields(reply);
            expectThat(!toolCallIds.has(toolCallId), `The toolCallId ${show(toolCallId)} came twice.`, {
              shown: [reply],
            });
            toolCallIds.add(toolCallId);
          }
        };
        await Promise.all(Array.from({ length: Math.min(Math.max(limit - 1, 1), 15) }, keepCalling));
      }),
  },
];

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
    const { call } = await held(s, s.window());
    await cancel(s, call.id);
    await call.finished();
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
  freesSlot("concurrency.frees-on-disconnect", [], (s) => abandoned(s, s.window())),
  freesSlot("concurrency.frees-on-timeout", ["held"], async (s) => {
    await new Call(s, "wait", { ms: 200 }, { timeoutMs: 15 }).finished();
    await new Call(s, "held", { ms: 100 }, { timeoutMs: 5 }).finished();
  }),
];
