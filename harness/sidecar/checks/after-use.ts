import { Violation } from "../../runner/outcomes.ts";
import { orError } from "../../runner/waiting.ts";
import { call } from "../steps/calls.ts";
import type { Check } from "./check.ts";
import { HEALTH_CHECKS } from "./health.ts";
import { STATE_CHECKS } from "./state.ts";
import { TOOL_CHECKS } from "./tools.ts";

const REPEATED = ["health.shape", "health.session-id", "tools.shape", "tools.unique-names", "state.shape"];

/** `core` sees a sidecar that has run nothing. This asks the same again once it has. */
export const AFTER_USE_CHECK: Check = {
  id: "health.after-use",
  needs: ["echo", "fail"],
  alone: true,
  async run(s) {
    await call(s, "echo", { text: "used" });
    await call(s, "fail", { message: "used" });
    for (const check of [...HEALTH_CHECKS, ...TOOL_CHECKS, ...STATE_CHECKS].filter(({ id }) => REPEATED.includes(id))) {
      const violation = await orError(Violation, check.run(s));
      if (violation)
        throw new Violation(`After calls, ${check.id} does not hold. ${violation.message}`, violation.evidence);
    }
  },
};
