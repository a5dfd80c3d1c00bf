import { NotRun, show } from "../../runner/outcomes.ts";
import { call, cancelEnded, echoed, fixturePath } from "../steps/calls.ts";
import { expectRoomFor, fullLoad, LARGEST_LIMIT, Load, limitOf, SMALLEST_LIMIT } from "../steps/capacity.ts";
import { expectEqual, expectError, expectFields, expectThat, NO_FREE_SLOT } from "../steps/expect.ts";
import { Call } from "../steps/in-flight.ts";
import { beginHistory, invokedIn } from "../steps/replay.ts";
import { answersOf, expectSameAnswers } from "../steps/routes.ts";
import { unique } from "../steps/sidecar.ts";
import { Tally } from "../steps/tally.ts";
import { byCalls, type Check, check } from "./check.ts";

export const CONCURRENCY_CHECKS: Check[] = [
  check("concurrency.side-by-side", { needs: ["wait", "log"], phase: "unwatched" }, async (s) => {
    const load = new Load(s);
    const fits = await load.fits(SMALLEST_LIMIT).finally(() => load.release());
    const evidence = { shown: load.refusal ? [load.refusal] : [], reliesOn: ["concurrency.frees-*"] };
    expectThat(fits, `Fewer than ${SMALLEST_LIMIT} calls fit at once.`, evidence);
    // The checks that follow run side by side, as far as there is room. They judge what goes wrong here.
    await limitOf(s).catch(() => {});
  }),
  check("concurrency.own-results", { needs: ["echo", "wait", "fail"], calls: 4 }, async (s) => {
    for (let round = 0; round < 3; round++) {
      const slow = new Call(s, "wait", { ms: 20 });
      const failing = new Call(s, "fail", { message: "only this one" });
      const echoes = [unique("one"), unique("other")].map((text) => new Call(s, "echo", { text }, { invokeId: text }));
      for (const own of [...echoes, slow]) {
        const reply = await own.finished();
        expectEqual("The invokeId in one of four results", expectFields(reply).invokeId, own.id, reply);
        if (own !== slow) expectEqual("The echo in one of four results", echoed(reply), own.id, reply);
      }
      expectError(await failing.finished(), "tool_error");
    }
  }),
  check("concurrency.limit", { needs: ["wait", "log"], phase: "alone" }, async (s) => {
    const limit = await limitOf(s);
    expectThat(limit <= LARGEST_LIMIT, `${limit} calls ran at once, and none was refused.`, { shown: [] });
  }),
  check("concurrency.refusal", { needs: ["echo", "wait", "log"], phase: "alone" }, async (s) => {
    const history = await beginHistory(s);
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
    await tally.expect({ started: 0 });
    expectError(await cancelEnded(s, invokeId), "not_found");
    const [stray] = invokedIn(await history.readAfter(), invokeId);
    expectThat(!stray, "A call that was refused for load has a tool.invoked.", {
      actual: stray?.data,
      shown: [history.live],
    });
  }),
  check("concurrency.routes-answer", { needs: ["wait", "log"], phase: "alone" }, async (s) => {
    await expectSameAnswers(s, await answersOf(s, true), `with ${(await fullLoad(s)).limit} calls in flight`);
  }),
  check("concurrency.sustained", { needs: ["echo", "wait", "log"], phase: "alone", plain: true }, async (s) => {
    const [limit, toolCallIds] = [await limitOf(s), new Set<unknown>()];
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
    await expectRoomFor(s, limit);
  }),
];

/** These run before other checks can have used up a sidecar that loses slots, each relying only on those before it. */
export const SLOT_CHECKS: Check[] = [
  check("concurrency.frees-on-result", { needs: ["echo"], phase: "unwatched", plain: true }, async (s) => {
    for (let calls = 0; calls <= LARGEST_LIMIT + 8; calls += 3) {
      const replies = await Promise.all([1, 2, 3].map(() => call(s, "echo", { text: "done" })));
      const refusal = replies.find(({ status }) => status === 429);
      expectThat(!refusal, "Calls that had ended with a result left no room for the next.", {
        shown: refusal && [refusal],
        cause: NO_FREE_SLOT,
      });
    }
  }),
  byCalls("concurrency.frees-on-cancel"),
  byCalls("concurrency.frees-on-error", "fail"),
  byCalls("concurrency.frees-on-denial", "denied"),
  byCalls("concurrency.frees-on-refusal"),
  byCalls("concurrency.frees-on-disconnect"),
  byCalls("concurrency.frees-on-timeout"),
];
