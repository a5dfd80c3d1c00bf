import healthSchema from "../../../specs/schemas/health.json" with { type: "json" };
import { validatorFor } from "../../../specs/validator.ts";
import { Violation } from "../../runner/outcomes.ts";
import { orError } from "../../runner/waiting.ts";
import { call } from "../steps/calls.ts";
import { expectEqual, expectFields, expectOk, expectShape } from "../steps/expect.ts";
import type { Check } from "./check.ts";
import { resultFits } from "./envelope.ts";
import { STATE_CHECKS } from "./state.ts";
import { TOOL_CHECKS } from "./tools.ts";

const validateHealth = validatorFor(healthSchema);
/** `core` sees a sidecar that has run nothing. These are asked again once it has. */
const REPEATED = ["health.shape", "health.session-id", "tools.shape", "tools.unique-names", "state.shape"];

export const HEALTH_CHECKS: Check[] = [
  {
    id: "health.shape",
    async run(s) {
      expectShape("the result of GET /health", expectOk(await s.get("/health")), validateHealth);
    },
    everyReply: resultFits("GET /health", validateHealth),
  },
  {
    id: "health.session-id",
    async run(s) {
      const read = async () => [await s.get("/health"), await s.get("/state")] as const;
      const agree = ([health, state]: Awaited<ReturnType<typeof read>>) =>
        [expectFields(health).sessionId, null, undefined].includes(expectFields(state).sessionId);
      // A session that is swapped between the two reads disagrees once, not twice.
      if (agree(await read())) return;
      const [health, state] = await read();
      if (agree([health, state])) return;
      expectEqual(
        "The sessionId of /state",
        expectFields(state).sessionId,
        expectFields(health).sessionId,
        health,
        state,
      );
    },
  },
  {
    id: "health.after-use",
    needs: ["echo", "fail"],
    phase: "alone",
    async run(s) {
      await call(s, "echo", { text: "used" });
      await call(s, "fail", { message: "used" });
      for (const check of [...HEALTH_CHECKS, ...TOOL_CHECKS, ...STATE_CHECKS].filter(({ id }) =>
        REPEATED.includes(id),
      )) {
        const violation = await orError<unknown, Violation>(Violation, check.run(s));
        if (!(violation instanceof Violation)) continue;
        const evidence = { ...violation.evidence, cause: check.id, reliesOn: check.everyReply ? [] : [check.id] };
        throw new Violation(`After calls, ${check.id} does not hold. ${violation.message}`, evidence);
      }
    },
  },
];
