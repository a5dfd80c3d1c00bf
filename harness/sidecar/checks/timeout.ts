import { eachAtOnce, orError, Violation } from "../../runner/outcomes.ts";
import { Call } from "../steps/calls.ts";
import { expectError, expectOk, expectThat, relyingOn } from "../steps/expect.ts";
import { expectAtOnce, gatewayHasAnswered, Tally } from "../steps/in-flight.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { type Check, LONG_HOLD_MS, longHold } from "./check.ts";

/** Each is just past what an integer holds, signed or not: as milliseconds in 32 bits, or as nanoseconds in 64. */
const HUGE_MS = [2 ** 31, 2 ** 32 + 1, Math.ceil(2 ** 63 / 1e6), Math.ceil(2 ** 64 / 1e6), Number.MAX_SAFE_INTEGER];

/** Gives a call a small part of the time that it needs. It must end with 499, and not before its time is up. */
async function timedOut(s: Sidecar, fixture: "wait" | "held", args: { ms: number; ignoreAbort?: boolean }) {
  const timeoutMs = Math.min(100, Math.round(args.ms / 4));
  const call = new Call(s, fixture, args, { timeoutMs });
  const reply = await call.finished();
  await relyingOn(["timeout.executing"], () => expectError(reply, "cancelled"));
  expectThat(call.age() > timeoutMs * 0.7, "The call timed out early.", {
    expected: `an answer after ${timeoutMs} ms`,
    actual: `an answer after ${Math.round(call.age())} ms`,
  });
  return { call, reply, timeoutMs, tally: new Tally(s, call.key) };
}

async function expectNoTimeOut(s: Sidecar, timeoutMs: number): Promise<void> {
  expectOk(await new Call(s, "wait", { ms: 60 }, { timeoutMs }).finished());
}

export const TIMEOUT_CHECKS: Check[] = [
  {
    id: "timeout.executing",
    needs: ["wait", "log"],
    async run(s) {
      // A slow machine would hide a time-out that comes at once from the short one below.
      await expectNoTimeOut(s, 12 * s.timeoutMs);
      const ms = s.window();
      const { call, timeoutMs, tally } = await timedOut(s, "wait", { ms });
      expectThat(call.age() < timeoutMs + Math.max(s.allowed("lateTimeOut"), ms / 3), "The call timed out late.", {
        expected: `an answer soon after ${timeoutMs} ms`,
        actual: `an answer after ${Math.round(call.age())} ms`,
      });
      await tally.expectSoon("aborted", 1);
    },
  },
  {
    id: "timeout.authorizing",
    needs: ["held", "log"],
    async run(s) {
      const ms = s.window();
      const { call, reply, tally } = await timedOut(s, "held", { ms });
      expectAtOnce(call, reply, ms, "the gateway's wait");
      await gatewayHasAnswered(s, ms);
      await tally.expect("started", 0);
    },
  },
  {
    id: "timeout.never-200",
    needs: ["wait"],
    async run(s) {
      const ms = s.window();
      await timedOut(s, "wait", { ms, ignoreAbort: true });
    },
  },
  {
    id: "timeout.only-its-call",
    needs: ["wait"],
    calls: 3,
    async run(s) {
      const ms = s.window();
      const invokeId = unique("call");
      expectOk(await new Call(s, "wait", { ms: 1 }, { invokeId, timeoutMs: Math.round(ms * 0.75) }).finished());
      const bystander = new Call(s, "wait", { ms }, { invokeId });
      const inTime = new Call(s, "wait", { ms }, { timeoutMs: Math.round(ms * 1.6) });
      await new Call(s, "wait", { ms }, { timeoutMs: 20 }).finished();
      for (const call of [bystander, inTime]) expectOk(await call.finished());
    },
  },
  { id: "timeout.zero", needs: ["wait"], run: (s) => expectNoTimeOut(s, 0) },
  longHold("timeout.none", ["wait", "held"], (s) =>
    eachAtOnce(["wait", "held"] as const, async (fixture) => {
      const call = new Call(s, fixture, { ms: LONG_HOLD_MS });
      const outcome = await orError(Violation, call.finished().then(expectOk));
      if (!(outcome instanceof Violation)) return;
      const stage = fixture === "wait" ? "execution" : "authorization";
      const message = `After ${Math.round(call.age() / 1000)} s in ${stage}, a call with no time-out failed. ${outcome.message}`;
      throw new Violation(message, { ...outcome.evidence, scope: stage });
    }),
  ),
  {
    id: "timeout.huge",
    needs: ["wait"],
    async run(s) {
      for (const timeoutMs of HUGE_MS) await expectNoTimeOut(s, timeoutMs);
    },
  },
];
