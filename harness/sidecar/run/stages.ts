import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import type { Stage, Task } from "../../runner/suite.ts";
import { type Check, PHASES, type Phase } from "../checks/check.ts";
import { roomForChecks } from "../steps/capacity.ts";
import type { RunContext } from "../steps/sidecar.ts";

const CHECKS_AT_ONCE = 10;
const OVERLAPPING: Phase[] = ["spelling", "idle", "busy", "quiet"];

/** Sorts the checks into the stages of a run. */
export function stagesOf(
  checks: readonly Check[],
  context: RunContext,
  taskOf: (check: Check, alone: boolean) => Task,
): Stage[] {
  // Without conformance-emit, markers are calls, whose events may be merged. And a probe was declared safe by itself.
  const fixturesMark = [FIXTURE_TOOLS.emit, FIXTURE_TOOLS.echo].every((name) => context.listedTools?.get(name));
  function phaseOf({ phase, calls, needs = [] }: Check): Phase {
    const usual = phase ?? (calls || needs.includes("conversation") ? "busy" : "idle");
    const causesEvents = usual === "quiet" || (usual === "busy" && needs.includes("safe-call"));
    return causesEvents && !fixturesMark ? "alone" : usual;
  }
  return PHASES.map((phase) => {
    const alone = !OVERLAPPING.includes(phase);
    const tasks = checks.filter((check) => phaseOf(check) === phase).map((check) => taskOf(check, alone));
    return { tasks, atOnce: alone ? 1 : CHECKS_AT_ONCE, room: () => roomForChecks(context) };
  });
}
