import { eachAtOnce, eachInTurn, orError, Violation } from "../../runner/outcomes.ts";
import { hasFixtures } from "../steps/calls.ts";
import { expectError, expectOk } from "../steps/expect.ts";
import { Call } from "../steps/in-flight.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { byCalls, type Check, check, LONG_HOLD_MS, longHold } from "./check.ts";

/** Most are just past what an integer holds, signed or not: as milliseconds in 32 bits, or as nanoseconds in 64. */
const HUGE_MS = [2 ** 31, 2 ** 32 + 1, Math.ceil(2 ** 63 / 1e6), Math.ceil(2 ** 64 / 1e6), 2 ** 53 - 1, 1e22, 1e300];

/** As they are written. The last two are whole, but not to a parser that goes by their looks. */
const FRACTIONS = ["20.5", "0.5", "20.0", "2e1"];

/** In execution and in authorization, with the number as it is written. */
function expectNoTimeOut(s: Sidecar, written: number | string): Promise<void> {
  const request = { text: `{"args":{"ms":30},"timeoutMs":${written}}` };
  const tools = (["wait", "held"] as const).filter((tool) => hasFixtures(s, tool));
  return eachAtOnce(tools, async (tool) => expectOk(await new Call(s, tool, { ms: 30 }, { request }).finished()));
}

export const TIMEOUT_CHECKS: Check[] = [
  // A slow machine would hide a time-out that comes at once from the short ones in the table.
  check("timeout.executing", { needs: ["wait", "log"] }, (s) => expectNoTimeOut(s, 60_005)),
  byCalls("timeout.authorizing", "held"),
  byCalls("timeout.never-200"),
  check("timeout.only-its-call", { needs: ["wait"], calls: 3 }, async (s) => {
    const ms = s.window();
    // A short time-out between two long ones, in case they share a timer.
    const earlier = new Call(s, "wait", { ms }, { timeoutMs: Math.round(ms * 1.6) });
    const short = new Call(s, "wait", { ms }, { timeoutMs: Math.round(ms / 2) });
    await s.pause(10);
    const later = new Call(s, "wait", { ms }, { timeoutMs: 12 * s.timeoutMs });
    expectError(await short.finished(), "cancelled");
    for (const call of [earlier, later]) expectOk(await call.finished());
  }),
  check("timeout.fraction", { needs: ["wait"], calls: 2 }, async (s) => {
    for (const written of FRACTIONS) {
      const text = `{"args":{"ms":${s.allowed("lasting")}},"timeoutMs":${written}}`;
      const request = { text, note: `with timeoutMs: ${written}` };
      expectError(await new Call(s, "wait", { ms: s.allowed("lasting") }, { request }).finished(), "cancelled");
    }
    await expectNoTimeOut(s, 60_000.5);
  }),
  check("timeout.zero", { needs: ["wait"], calls: 2 }, (s) =>
    eachInTurn(["0", "0.0"], (zero) => expectNoTimeOut(s, zero)),
  ),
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
  check("timeout.huge", { needs: ["wait"], calls: 2 }, async (s) => {
    for (const timeoutMs of HUGE_MS) await expectNoTimeOut(s, timeoutMs);
  }),
];
