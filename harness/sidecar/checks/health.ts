import healthSchema from "../../../specs/schemas/health.json" with { type: "json" };
import { validatorFor } from "../../../specs/validator.ts";
import { expectEqual, expectFields, expectOk, expectShape } from "../steps/expect.ts";
import type { Check } from "./check.ts";

const validateHealth = validatorFor(healthSchema);

export const HEALTH_CHECKS: Check[] = [
  {
    id: "health.shape",
    async run(s) {
      expectShape("the result of GET /health", expectOk(await s.get("/health")), validateHealth);
    },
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
];
