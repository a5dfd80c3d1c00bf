import { SIDECAR_REQUIREMENTS } from "../../../specs/requirements/index.ts";
import { violationIn } from "../../runner/blame.ts";
import { NotRun, type Outcome, Violation } from "../../runner/outcomes.ts";
import { select } from "../../runner/selection.ts";
import type { Plan, Round } from "../../runner/suite.ts";
import type { Check } from "../checks/check.ts";
import { STAYS_UP } from "../checks/http/survival.ts";
import { CHECKS } from "../checks/index.ts";
import type { Launcher } from "../launcher.ts";
import type { RunContext } from "../steps/sidecar.ts";
import type { Target } from "../target.ts";
import { VARIATIONS } from "../wire/spelling.ts";
import { Wire } from "../wire/wire.ts";
import { Audit } from "./audit.ts";
import { commandLineFor } from "./command-line.ts";
import { unmet } from "./needs.ts";
import { DEFAULT_TIMEOUT_MS, type SidecarOptions } from "./options.ts";
import { stagesOf } from "./stages.ts";
import { survey, tryProbe } from "./survey.ts";
import { taskMaker } from "./tasks.ts";

const REQUIREMENT_OF = new Map(SIDECAR_REQUIREMENTS.map((requirement) => [requirement.id, requirement]));
const isRule = (check: Check) => Boolean(check.everyReply ?? check.everyEvent);
/** The checks that the traffic of any other check can still make fail. */
const JUDGED_LAST = CHECKS.filter(
  (check) => isRule(check) || check.id === STAYS_UP || VARIATIONS.some(({ requirement }) => requirement === check.id),
);

/** Looks at a sidecar that is up, and lays out the selected checks for the runner. */
export async function planFor(
  target: Target,
  launcher: Launcher | undefined,
  options: SidecarOptions,
  round: Round,
): Promise<Plan> {
  const { probe, heartbeatMs, slow = false, timeoutMs = DEFAULT_TIMEOUT_MS, signal } = options;
  const { seed, selected, outcomes } = round;
  const { credential, keepAlive, ...found } = await survey(target, timeoutMs, signal);
  const wire = { origin: target.origin, credential, timeoutMs, keepAlive };
  const audit = new Audit();
  const planned = new Set<string>();
  const context: RunContext = {
    ...found,
    ...{ seed, slow, heartbeatMs, probe, launcher, planned, discovery: target.discovery },
    newestId: () => audit.newestId,
    standingOf(id) {
      if (violationIn(outcomes.get(id)) || audit.breachesOf(id).length > 0) return "broken";
      return outcomes.has(id) && !outcomes.get(id)?.problem ? "passed" : undefined;
    },
  };

  const checks = CHECKS.filter(({ id }) => selected.some((requirement) => requirement.id === id));
  const obstacles = new Map(
    checks.map(({ id, needs = [] }) => [id, unmet(needs, REQUIREMENT_OF.get(id)?.profile, context)]),
  );
  const runnable = checks.filter(({ id }) => !obstacles.get(id));
  for (const { id } of runnable) planned.add(id);
  if (probe && runnable.some(({ needs }) => needs?.includes("safe-call"))) {
    const probing = new Wire(wire);
    await tryProbe(probing, probe, found.listedTools).finally(() => probing.close());
  }

  const unskipped = new Set(select(SIDECAR_REQUIREMENTS, { skip: options.skip }).map(({ id }) => id));
  const blocked = [...obstacles].flatMap(([id, obstacle]) =>
    obstacle ? { id, run: () => Promise.reject(obstacle) } : [],
  );
  return {
    subject: { kind: "sidecar", name: options.builtIn ?? options.start ?? target.origin },
    stages: [{ tasks: blocked }, ...stagesOf(runnable, context, taskMaker({ wire, context, audit, unskipped }))],
    commandLine: (only, { level }) => commandLineFor({ ...options, seed, strict: level === "should" }, target, only),
    judgedLast: new Set(JUDGED_LAST.map(({ id }) => id)),
    conclude(concluded) {
      const isExplained = CHECKS.some(
        ({ id, drawsOutTraffic }) =>
          REQUIREMENT_OF.get(id)?.level === "must" &&
          (audit.breachesOf(id).length > 0 || (!drawsOutTraffic && violationIn(concluded.get(id)))),
      );
      for (const check of JUDGED_LAST) {
        // A MUST for all traffic is reported when broken even if --only left it out, unless it was skipped.
        const wanted = REQUIREMENT_OF.get(check.id)?.level === "must" && unskipped.has(check.id);
        const own = concluded.get(check.id);
        if (own || (wanted && audit.breachesOf(check.id).length > 0))
          concluded.set(check.id, withBreaches(check, own, audit, isExplained));
      }
    },
  };
}

/**
 * A check's own outcome, with what the traffic of the others has shown. If it could not draw any out, that is its
 * failure, unless another failure explains it.
 */
function withBreaches(check: Check, own: Outcome = {}, audit: Audit, isExplained: boolean): Outcome {
  const ownViolation = violationIn(own);
  const visited = isRule(check) && !ownViolation ? audit.visitedBy(check.id) : undefined;
  const breaches = audit.breachesOf(check.id);
  const drawsOutOnly = check.drawsOutTraffic || (check.id === STAYS_UP && breaches.length > 0);
  const [first, ...others] = ownViolation && !drawsOutOnly ? [ownViolation, ...breaches] : breaches;
  if (first) {
    const evidence = { ...first.evidence, others: [...(first.evidence.others ?? []), ...others] };
    if (isRule(check))
      evidence.cause = first.evidence.shown?.some((shown) => Object(shown).flaw) ? evidence.cause : check.id;
    return { ...own, visited, problem: new Violation(first.message, evidence) };
  }
  return ownViolation && isExplained
    ? { ...own, problem: new NotRun(`It needs traffic to judge. ${ownViolation.message}`) }
    : { ...own, visited };
}
