import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import type { Report, Subject } from "../../../specs/report.ts";
import { SIDECAR_REQUIREMENTS } from "../../../specs/requirements/index.ts";
import type { Requirement } from "../../../specs/requirements/requirement.ts";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import type { Secrets } from "../../runner/secrets.ts";
import { select } from "../../runner/selection.ts";
import type { Check } from "../checks/check.ts";
import { CHECKS } from "../checks/index.ts";
import { STAYS_UP } from "../checks/survival.ts";
import type { Launcher } from "../launcher.ts";
import type { Target } from "../target.ts";
import { Wire } from "../wire/wire.ts";
import { Execution, type Listener, type Outcome } from "./execution.ts";
import { type Offer, unmet } from "./needs.ts";
import { DEFAULT_TIMEOUT_MS, type SidecarOptions } from "./options.ts";
import { repeatCommand } from "./repeat.ts";
import { Results } from "./results.ts";
import { survey, tryProbe } from "./survey.ts";

export interface Trial {
  options: SidecarOptions & { seed: number };
  selected: readonly Requirement[];
  target: Target;
  launcher: Launcher | undefined;
  secrets: Secrets;
}

const REQUIREMENT_OF = new Map(SIDECAR_REQUIREMENTS.map((requirement) => [requirement.id, requirement]));

function requirementOf({ id }: { id: string }): Requirement {
  const requirement = REQUIREMENT_OF.get(id);
  if (!requirement) throw new Error(`the check ${id} has no requirement`);
  return requirement;
}

/** Whether any other check can still make this one fail. */
const judgesWholeRun = (check: Check) => Boolean(check.everyReply ?? check.everyEvent) || check.id === STAYS_UP;

/** Runs the selected checks on a sidecar that is up. */
export async function judge({
  options,
  selected,
  target,
  launcher,
  secrets,
}: Trial): Promise<Pick<Report, "subject" | "checks" | "lacking" | "filteredOut">> {
  const { seed, probe, heartbeatMs, slow = false, timeoutMs = DEFAULT_TIMEOUT_MS, onProgress, signal } = options;
  const found = await survey(target, timeoutMs, signal);
  const wire = { origin: target.origin, credential: found.credential, timeoutMs, keepAlive: found.keepAlive };
  const offer: Offer = { ...found, seed, slow, heartbeatMs, probe, discovery: target.discovery, launcher };
  const checks = CHECKS.filter((check) => selected.includes(requirementOf(check)));
  const obstacle = (check: Check) => unmet(check.needs ?? [], requirementOf(check).profile, offer);
  const planned = checks.filter((check) => !obstacle(check));
  if (probe && planned.some(({ needs }) => needs?.includes("safe-call"))) {
    const probing = new Wire(wire);
    await tryProbe(probing, probe, found).finally(() => probing.close());
  }

  const subject: Subject = {
    kind: "sidecar",
    name: options.builtIn ?? (options.start ? secrets.hide(options.start) : target.origin),
  };
  onProgress?.({ type: "run-started", subject, seed, ids: selected.map(({ id }) => id) });
  const results = new Results(secrets, (ids, strict) => repeatCommand(options, target, ids, strict));
  const publish = (check: Check, outcome: Outcome, seenDuring?: string) => {
    const result = results.add(requirementOf(check), outcome, seenDuring);
    onProgress?.({ type: "check-ended", result });
  };
  const heldBack = new Map<Check, Outcome>();
  const listener: Listener = {
    started: (id) => onProgress?.({ type: "check-started", id }),
    ended: (check, outcome) => (judgesWholeRun(check) ? heldBack.set(check, outcome) : publish(check, outcome)),
  };

  const execution = new Execution(wire, { ...offer, planned: new Set(planned.map(({ id }) => id)) }, listener, signal);
  const inCore = (check: Check) => requirementOf(check).profile === "core";
  // Without conformance-emit, markers are calls, whose events may be merged. And a probe was declared safe by itself.
  const fixturesMark = [FIXTURE_TOOLS.emit, FIXTURE_TOOLS.echo].every((name) => found.listedTools?.has(name));
  const runsAlone = ({ alone, quiet, needs }: Check) =>
    alone || ((quiet || needs?.includes("safe-call")) && !fixturesMark);
  const later = planned.filter(({ early }) => !early);
  const overlapping = later.filter((check) => !runsAlone(check));
  await execution.runAll({
    core: overlapping.filter(inCore),
    early: planned.filter(({ early }) => early),
    others: overlapping.filter((check) => !inCore(check)),
    alone: later.filter(runsAlone),
  });
  for (const check of checks.filter(obstacle)) listener.ended(check, { problem: obstacle(check) });

  // A rule for all traffic is reported when broken even if --only left it out, unless it was skipped.
  const unskipped = select(SIDECAR_REQUIREMENTS, { skip: options.skip });
  for (const check of CHECKS.filter(judgesWholeRun)) {
    const own = heldBack.get(check);
    const sighting = execution.audit.sightings.get(check.id);
    const wanted = own ?? (requirementOf(check).level === "must" && unskipped.includes(requirementOf(check)));
    if (sighting && wanted) publish(check, { ...own, problem: sighting.violation }, sighting.during);
    else if (own?.problem instanceof Violation)
      publish(check, { ...own, problem: new NotRun(`It needs traffic to judge. ${own.problem.message}`) });
    else if (own) publish(check, own);
  }

  const report = results.finish(SIDECAR_REQUIREMENTS);
  const lacks = (profile: Requirement["profile"]) =>
    results.lacking.has(profile) || !report.some((check) => check.profile === profile && check.status !== "not-run");
  return {
    subject,
    checks: report,
    lacking: (options.require ?? []).filter(lacks),
    filteredOut: SIDECAR_REQUIREMENTS.length - report.length,
  };
}
