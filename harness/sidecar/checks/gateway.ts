import { FIXTURE_DENIAL } from "../../../specs/protocol/constants.ts";
import { call } from "../steps/calls.ts";
import { expectEqual, expectError, expectOk, expectThat, showing } from "../steps/expect.ts";
import { held } from "../steps/in-flight.ts";
import { answersOf, expectSameAnswers } from "../steps/routes.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { Tally } from "../steps/tally.ts";
import { byCalls, type Check, check } from "./check.ts";

async function expectNobodyHeldUp(s: Sidecar): Promise<void> {
  const [usual, ms] = [await answersOf(s, true), s.allowed("lasting")];
  s.attempt.doubts.raise(ms / 2);
  const waiting = await showing([], "While a call waited for the gateway: ", async () => {
    const first = await held(s, ms);
    await expectSameAnswers(s, usual);
    await call(s, "echo", { text: "meanwhile" });
    expectOk(await call(s, "held", { ms: 1 }));
    return first;
  });
  const age = Math.round(waiting.age());
  const message = `Other requests were answered only after ${age} ms, when the gateway was done with a call.`;
  expectThat(age < ms * 0.9, message, { expected: `answers well before ${ms} ms`, shown: [waiting] });
}

export const GATEWAY_CHECKS: Check[] = [
  check("gateway.holds-up-nobody", { needs: ["echo", "held", "log"], phase: "unwatched" }, expectNobodyHeldUp),
  check("gateway.asked-first", { needs: ["echo", "held", "log"] }, async (s) => {
    const ordinary = new Tally(s);
    for (const authorized of [1, 2]) {
      expectOk(await call(s, "echo", { text: "asked?", key: ordinary.key }));
      await ordinary.expect({ authorized });
    }
    await (await held(s, s.window())).tally.expect({ started: 0 });
  }),
  check("gateway.denial", { needs: ["denied"] }, async (s) => {
    const reply = await call(s, "denied", {});
    expectError(reply, "permission_denied");
    expectEqual("The error of a denial", reply.envelope.error, FIXTURE_DENIAL);
  }),
  byCalls("gateway.denied-never-runs", "denied"),
];
