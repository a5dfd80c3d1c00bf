// Makes the checks of a run into the runner's stages and tasks.

import { isDeepStrictEqual } from "node:util";
import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import { ALLOWED, deadlineOf } from "../../runner/allowances.ts";
import { HeldUp, Violation } from "../../runner/outcomes.ts";
import type { Attempt, Stage, Task } from "../../runner/suite.ts";
import { type Check, EVERY_SLOT, PHASES, type Phase } from "../checks/check.ts";
import { foundationsOf } from "../checks/foundations.ts";
import { STAYS_UP } from "../checks/http.ts";
import type { HttpOptions } from "../http/client.ts";
import type { Outgoing, Request } from "../http/exchange.ts";
import { chooseVariations } from "../http/variations.ts";
import { toolPath } from "../steps/calls.ts";
import { roomForChecks } from "../steps/capacity.ts";
import { canEmit, marker } from "../steps/emit.ts";
import { relying } from "../steps/expect.ts";
import { IN_CONVERSATION } from "../steps/messages.ts";
import { needRoute } from "../steps/routes.ts";
import { ABSENT_TOOL, EVENTS } from "../steps/rows.ts";
import { type RunContext, Sidecar, seeded } from "../steps/sidecar.ts";
import { JUDGED_BY_CALLS, judgeByCalls } from "../steps/waves.ts";
import type { Audit } from "./audit.ts";
import { examine } from "./examine.ts";

const CHECKS_AT_ONCE = 10;
const OVERLAPPING: Phase[] = ["variations", "idle", "busy"];
const FIXTURE_PATHS = new Set(Object.values(FIXTURE_TOOLS).map(toolPath));

interface Setting {
  http: HttpOptions;
  context: RunContext;
  audit: Audit;
  /** The requirements that `--skip` leaves in. */
  unskipped: ReadonlySet<string>;
}

/** Each stage is made when its turn comes, from what the earlier ones have found. */
export function* stagesOf(checks: readonly Check[], setting: Setting): Generator<Stage> {
  for (const phase of PHASES) {
    const phaseBegan = setting.http.time.now();
    const own = checks.filter((check) => phaseOf(check, setting.context) === phase);
    if (OVERLAPPING.includes(phase)) {
      const first = own.filter(({ calls }) => calls === 0 || calls === EVERY_SLOT);
      const tasks = [...new Set([...first, ...own])].map((check) => taskOf(check, false, phaseBegan, setting));
      // Those that make no calls only wait for the conversation's reply, so they take nobody's place.
      const atOnce = CHECKS_AT_ONCE + own.filter(({ calls }) => calls === 0).length;
      yield { tasks, atOnce, room: roomForChecks(setting.context) };
    } else for (const check of own) yield { tasks: [taskOf(check, true, phaseBegan, setting)] };
  }
}

function callsOf({ calls, needs = [] }: Check): number {
  const watchesACall = needs.includes("log") && (needs.includes("wait") || needs.includes("held"));
  return calls ?? (watchesACall ? 2 : Number(needs.some((need) => need === "safe-call" || need in FIXTURE_TOOLS)));
}

function phaseOf(check: Check, { listedTools, probes }: RunContext): Phase {
  const { phase, needs = [] } = check;
  if (check.callsProbes && probes.length > 0) return "alone";
  const usual = phase ?? (callsOf(check) ? "busy" : "idle");
  const causesEvents = usual === "busy" && needs.includes("safe-call");
  // Without conformance-emit, markers are calls, whose events may be merged. And a probe was declared safe by itself.
  const fixturesMark = [FIXTURE_TOOLS.emit, FIXTURE_TOOLS.echo].every((name) => listedTools?.get(name));
  return causesEvents && !fixturesMark ? "alone" : usual;
}

function taskOf(check: Check, alone: boolean, phaseBegan: number, { http, context, audit, unskipped }: Setting): Task {
  const { id } = check;
  const restartsIt = check.phase === "lifecycle";
  const dice = [...seeded(context, id)];
  // A variation that the sidecar is known not to take is left out, so that it is blamed once.
  const usable = (requirement: string) => unskipped.has(requirement) && context.standingOf(requirement) !== "broken";
  const chosen =
    check.plain || check.phase === "variations" ? [] : chooseVariations((limit) => (dice.pop() ?? 0) % limit);

  // `http.one-reply` has cells in every wave, so with it they have all been played when the other checks ask.
  const needsEverySlot = JUDGED_BY_CALLS.has(id) && !context.planned.has("http.one-reply");

  async function run(attempt: Attempt): Promise<string | undefined> {
    const { isSecond, variations } = attempt;
    // The checks of the lifecycle share their stops and starts.
    const began = restartsIt ? phaseBegan : http.time.now();
    if (!restartsIt && audit.breaches.of(STAYS_UP).length > 0) {
      throw new HeldUp(STAYS_UP, "The sidecar no longer answers.", true);
    }
    const onRequest = ({ request, pattern }: Outgoing) => {
      refuseRealCalls(context, request);
      // To a rule for every reply, that of a missing route is one more to judge.
      if (!(check.everyReply && check.onlyMakesTraffic) && check.phase !== "routes") needRoute(context, pattern);
    };
    // The second try, and all that follow, use each connection once.
    const onDoubt = () => void Object.assign(http, { keepAlive: false });
    const options = { ...audit.observers(id, Boolean(check.crowded)), onRequest, onDoubt, variations };
    const s = new Sidecar({ ...http, ...options }, context, attempt);
    attempt.afterwards(() => s.finish());
    // Streams that earlier checks closed may take up room until the sidecar next writes to them.
    for (const via of isSecond && !restartsIt ? [s, s.apart().with(IN_CONVERSATION)] : []) {
      const wasFull = audit.hasAnswered(`GET ${via.options.streamPath ?? EVENTS.path}`, 409, 429, 500, 503);
      if (wasFull && (canEmit(via) || check.needs?.includes("safe-call"))) await marker(via).catch(() => {});
    }
    try {
      const note = (await check.run(s)) ?? undefined;
      await judgeByCalls(s, id);
      needRoute(context, s.trail.leftOut);
      return note;
    } catch (error) {
      attempt.signal.throwIfAborted();
      if (context.launcher && error instanceof Violation) attempt.afterwards(() => http.time.pause(ALLOWED.lastWords));
      const foundations = [...context.missingRoutes.values()].includes(id) ? [] : foundationsOf(id);
      throw await examine(relying(foundations, error), { id, s, audit, alone: alone || isSecond, restartsIt, began });
    }
  }

  return {
    id,
    run,
    weight: Math.min(needsEverySlot ? EVERY_SLOT : callsOf(check), roomForChecks(context)),
    deadlineMs: deadlineOf(http.timeoutMs, context),
    variations: chosen.filter(({ requirement }) => usable(requirement)),
  };
}

/** Stands behind every check, so that not even a mistake in one can call a real tool. */
export function refuseRealCalls({ listedTools, probes }: RunContext, { path, json }: Request): void {
  if (!path.startsWith("/tools/") || FIXTURE_PATHS.has(path) || path.startsWith(toolPath(ABSENT_TOOL))) return;
  if (probes.some(({ tool, args }) => path === toolPath(tool) && isDeepStrictEqual(json?.args, args))) return;
  if (listedTools && ![...listedTools.keys()].some((name) => path === toolPath(name))) return;
  throw new Error(`a check tried to call ${path}, which may be a real tool`);
}
