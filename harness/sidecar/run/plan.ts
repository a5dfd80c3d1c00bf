import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import type { Profile } from "../../../specs/report.ts";
import { SIDECAR_REQUIREMENTS } from "../../../specs/requirements/index.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import { NotRun, type Outcome, type Violation, violationIn } from "../../runner/outcomes.ts";
import { select } from "../../runner/selection.ts";
import type { Plan, Round } from "../../runner/suite.ts";
import type { Check, Need } from "../checks/check.ts";
import { STAYS_UP } from "../checks/http.ts";
import { CHECKS } from "../checks/index.ts";
import { VARIATIONS } from "../http/variations.ts";
import type { Launcher } from "../launcher.ts";
import { MESSAGES } from "../steps/messages.ts";
import type { RunContext } from "../steps/sidecar.ts";
import type { Target } from "../target.ts";
import { Audit } from "./audit.ts";
import { commandLineFor, probesOf, type SidecarOptions } from "./options.ts";
import { stagesOf } from "./stages.ts";
import { survey, tryProbe } from "./survey.ts";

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
  const { heartbeatMs, slow = false, timeoutMs = ALLOWED.timeout } = options;
  const { seed, selected, outcomes, breaches, time, transport, signal } = round;
  const address = { time, transport, origin: target.origin, timeoutMs };
  const { credential, keepAlive, ...found } = await survey(target, address, signal);
  const http = { ...address, credential, keepAlive };
  const audit = new Audit(breaches);
  const planned = new Set<string>();
  const context: RunContext = {
    ...found,
    ...{ seed, slow, heartbeatMs, probes: probesOf(options), launcher, planned, discovery: target.discovery },
    missingRoutes: new Map(),
    newestId: (inConversation) => (inConversation ? audit.lastConversationId : audit.newestId),
    standingOf(id) {
      if (violationIn(outcomes.get(id)) || breaches.of(id).length > 0) return "broken";
      return outcomes.has(id) && !outcomes.get(id)?.problem ? "passed" : undefined;
    },
  };

  const checks = CHECKS.filter(({ id }) => selected.some((requirement) => requirement.id === id));
  const obstacles = new Map(
    checks.map(({ id, needs = [] }) => [id, unmet(needs, REQUIREMENT_OF.get(id)?.profile, context)]),
  );
  const runnable = checks.filter(({ id }) => !obstacles.get(id));
  for (const { id } of runnable) planned.add(id);
  const callsProbes = runnable.some(({ needs }) => needs?.includes("safe-call"));
  for (const probe of callsProbes ? context.probes : []) await tryProbe(http, probe, context);

  const unskipped = new Set(select(SIDECAR_REQUIREMENTS, { skip: options.skip }).map(({ id }) => id));
  function* stages() {
    for (const [id, obstacle] of obstacles)
      if (obstacle) yield { tasks: [{ id, run: () => Promise.reject(obstacle) }] };
    yield* stagesOf(runnable, { http, context, audit, unskipped });
  }
  return {
    subject: { kind: "sidecar", name: options.builtIn ?? options.start ?? target.origin },
    stages: stages(),
    commandLine: (only, { level }) => commandLineFor({ ...options, seed, strict: level === "should" }, target, only),
    outputAt: (violation) => launcher?.outputAt(violation),
    judgedLast: new Set(JUDGED_LAST.map(({ id }) => id)),
    conclude(concluded) {
      const isExplained = CHECKS.some(
        ({ id, onlyMakesTraffic }) =>
          REQUIREMENT_OF.get(id)?.level === "must" &&
          (breaches.of(id).length > 0 || (!onlyMakesTraffic && violationIn(concluded.get(id)))),
      );
      for (const check of JUDGED_LAST) {
        // A MUST for all traffic is reported when broken even if --only left it out, unless it was skipped.
        const wanted = REQUIREMENT_OF.get(check.id)?.level === "must" && unskipped.has(check.id);
        const own = concluded.get(check.id);
        if (own || (wanted && breaches.of(check.id).length > 0))
          concluded.set(check.id, withBreaches(check, own, audit, isExplained));
      }
    },
  };
}

/** The extension's routes, methods that no route has, malformed paths and a call that is too large share their refusals with others. */
const ECHOING = /\/conversation|^(PUT|DELETE|OPTIONS) |malformed path|:name 413/;

/** A fault is named in such a place only if no other has it, so that a baseline need not list them all. */
function withoutEchoes(breaches: Violation[]): Violation[] {
  const plain = breaches.filter(({ evidence }) => !ECHOING.test(evidence.scope ?? ""));
  const statusOf = ({ evidence }: Violation) => evidence.scope?.slice(-3);
  return breaches.filter((breach) => plain.includes(breach) || !plain.map(statusOf).includes(statusOf(breach)));
}

/**
 * A check's own outcome, with what the traffic of the others has shown. If it could not make any, that is its
 * failure, unless another failure explains it.
 */
function withBreaches(check: Check, own: Outcome = {}, audit: Audit, isExplained: boolean): Outcome {
  const ownViolation = violationIn(own);
  const visited = isRule(check) && !ownViolation ? audit.visitedBy(check.id) : undefined;
  const breaches = withoutEchoes(audit.breaches.of(check.id));
  const onlyMadeTraffic = check.onlyMakesTraffic || (check.id === STAYS_UP && breaches.length > 0);
  const [first, ...others] = ownViolation && !onlyMadeTraffic ? [ownViolation, ...breaches] : breaches;
  if (first) {
    const isOwnCause = isRule(check) && !first.evidence.shown?.some((shown) => Object(shown).flaw);
    return { ...own, visited, problem: first.and(others).with(isOwnCause ? { cause: check.id } : {}) };
  }
  return ownViolation && isExplained
    ? { ...own, problem: new NotRun(`It needs traffic to judge. ${ownViolation.message}`) }
    : { ...own, visited };
}

const FIXTURES = Object.keys(FIXTURE_TOOLS) as Fixture[];

/** What keeps the fixture tools among these from being used, if anything does. */
function lackOf(needs: readonly Need[], { listedTools }: RunContext): string | undefined {
  const fixtures = FIXTURES.filter((fixture) => needs.includes(fixture));
  const callable = (fixture: Fixture) => listedTools?.get(FIXTURE_TOOLS[fixture]);
  const names = (some: Fixture[]) => some.map((fixture) => FIXTURE_TOOLS[fixture]).join(" and ");
  const missing = fixtures.filter((fixture) => callable(fixture) === undefined);
  const barred = fixtures.filter((fixture) => callable(fixture) === false && fixture !== "inert");
  if (barred.length > 0) {
    return 'the fixture tools to be callable, and GET /tools lists them with guiCallable: false. pi does so for an owner that it does not know, so register them with the owner "mcp"';
  }
  if (missing.length === 0) return;
  return `${FIXTURES.some((fixture) => callable(fixture) !== undefined) ? names(missing) : "the fixture tools"} in GET /tools`;
}

/** Why a check cannot run on this sidecar with these flags, if it cannot. */
function unmet(needs: readonly Need[], profile: Profile | undefined, run: RunContext): NotRun | undefined {
  if (needs.includes("start") && !run.launcher) return new NotRun('It needs --start "CMD".', true);
  if (needs.includes("signals") && process.platform === "win32") return new NotRun("It needs POSIX signals and files.");
  if (needs.includes("discovery") && !run.discovery) {
    return new NotRun("It needs a gui.json or a project folder as the target, or --start.");
  }
  if (needs.includes("conversation") && !run.hasConversation) {
    return new NotRun("It needs the conversation routes, which are an optional extension.", true);
  }
  if (needs.includes("messages") && !run.takesMessages) return new NotRun(`It needs ${MESSAGES}.`);
  const lack = lackOf(needs, run);
  if (lack) return new NotRun(`It needs ${lack}.`, profile === "invoke");
  const noEcho = needs.includes("safe-call") && run.probes.length === 0 && lackOf(["echo"], run);
  if (noEcho) return new NotRun(`It needs ${noEcho}${noEcho.endsWith("/tools") ? ", or a --probe call" : ""}.`, true);
  if (needs.includes("heartbeat") && !run.heartbeatMs && !run.slow)
    return new NotRun("It needs --heartbeat MS or --slow.");
  if (needs.includes("slow") && !run.slow) return new NotRun("It needs --slow.");
}
