import { FIXTURE_DENIAL } from "../../../specs/protocol/constants.ts";
import { Call, call } from "../steps/calls.ts";
import { lastingMs } from "../steps/cells.ts";
import { expectEqual, expectError, expectOk, expectThat } from "../steps/expect.ts";
import { held, Tally } from "../steps/in-flight.ts";
import { askEveryRoute } from "../steps/routes.ts";
import { byCalls, type Check } from "./check.ts";

export const GATEWAY_CHECKS: Check[] = [
  {
    id: "gateway.holds-up-nobody",
    needs: ["echo", "held", "log"],
    phase: "early",
    reliesOn: ["concurrency.side-by-side", "gateway.asked-first"],
    async run(s) {
      const [askAgain, ms] = [await askEveryRoute(s, true), lastingMs(s)];
      s.attempt.doubts.raise(ms / 2);
      await Tally.prepare(s);
      const waiting = new Call(s, "held", { ms });
      const tally = new Tally(s, waiting.key);
      await s.poll(
        () => tally.read(),
        ({ authorized }) => authorized > 0,
        ms / 2,
      );
      await askAgain({ note: "while a call waits for the gateway" });
      await call(s, "echo", { text: "meanwhile" });
      expectOk(await call(s, "held", { ms: 1 }));
      const age = Math.round(waiting.age());
      expectThat(
        age < ms * 0.9,
        `Other requests were answered only after ${age} ms, when the gateway was done with a call.`,
        {
          expected: `answers well before ${ms} ms`,
          shown: [waiting],
        },
      );
    },
  },
  {
    id: "gateway.asked-first",
    needs: ["echo", "held", "log"],
    async run(s) {
      const ordinary = new Tally(s);
      for (const authorized of [1, 2]) {
        expectOk(await call(s, "echo", { text: "asked?", key: ordinary.key }));
        await ordinary.expect({ authorized });
      }
      await (await held(s, s.window())).tally.expect({ started: 0 });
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
  byCalls("gateway.denied-never-runs", "denied"),
];
