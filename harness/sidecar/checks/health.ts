import { orError, Violation } from "../../runner/outcomes.ts";
import { call } from "../steps/calls.ts";
import { expectEqual, expectFields, relying } from "../steps/expect.ts";
import { judgeByCalls } from "../steps/waves.ts";
import { type Check, check } from "./check.ts";
import { shapeCheck } from "./envelope.ts";
import { STATE_CHECKS } from "./state.ts";
import { TOOL_CHECKS } from "./tools.ts";

/** `core` sees a sidecar that has run nothing. These are asked again once it has. */
const REPEATED = /^(health.(shape|session-id)|tools.(shape|unique-names)|state.(shape|unknown-subsystem))$/;

export const HEALTH_CHECKS: Check[] = [
  shapeCheck("health.shape", "/health", "health"),
  check("health.session-id", async (s) => {
    const [health, state] = [await s.get("/health"), await s.get("/state")];
    const [expected, actual] = [health, state].map((reply) => expectFields(reply).sessionId);
    // The session may have been swapped between the two reads.
    if ((actual ?? expected) !== expected) s.doubt();
    expectEqual("The sessionId of /state", actual ?? expected, expected, health, state);
  }),
  check("health.after-use", { needs: ["echo", "fail"], phase: "alone" }, async (s) => {
    // The table has every error path, and says which one did harm.
    await judgeByCalls(s, "health.after-use");
    await call(s, "echo", { text: "used" });
    await call(s, "fail", { message: "used" });
    for (const check of [...HEALTH_CHECKS, ...TOOL_CHECKS, ...STATE_CHECKS].filter(({ id }) => REPEATED.test(id))) {
      const violation = await orError<unknown, Violation>(Violation, check.run(s));
      if (!(violation instanceof Violation)) continue;
      const message = `After calls, ${check.id} does not hold. ${violation.message}`;
      throw relying(check.everyReply ? [] : [check.id], violation.with({ cause: check.id }, message));
    }
  }),
];
