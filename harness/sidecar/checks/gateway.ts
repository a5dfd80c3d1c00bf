import { FIXTURE_DENIAL } from "../../../specs/protocol/constants.ts";
import { call } from "../steps/calls.ts";
import { expectEqual, expectError, expectOk } from "../steps/expect.ts";
import { held, Tally } from "../steps/in-flight.ts";
import type { Check } from "./check.ts";

export const GATEWAY_CHECKS: Check[] = [
  {
    id: "gateway.asked-first",
    needs: ["echo", "held", "log"],
    async run(s) {
      const ordinary = new Tally(s);
      for (const calls of [1, 2]) {
        expectOk(await call(s, "echo", { text: "asked?", key: ordinary.key }));
        await ordinary.expect("authorized", calls);
      }
      const ms = s.window();
      const { call: waiting, tally } = await held(s, ms);
      await tally.expect("started", 0);
      expectOk(await waiting.finished());
      await tally.expect("started", 1);
    },
  },
  {
    id: "gateway.denial",
    needs: ["denied"],
    async run(s) {
      const reply = await call(s, "denied", {});
      expectError(reply, "permission_denied");
      expectEqual("The error of a denial", reply.envelope.error, FIXTURE_DENIAL);
    },
  },
  {
    id: "gateway.denied-never-runs",
    needs: ["denied", "wait", "log"],
    async run(s) {
      const tally = new Tally(s);
      await call(s, "denied", { key: tally.key });
      // A tool that starts just after its refusal has started by the time that this ends.
      expectOk(await call(s, "wait", { ms: 50 }));
      await tally.expect("started", 0);
      await tally.expect("authorized", 1);
    },
  },
];
