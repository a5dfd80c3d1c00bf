// Starts and stops the sidecar, and changes its scenario. These take time, so they queue up and never overlap.
import type { MockStatus, StartOptions } from "../../specs/control.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { faultsInForce } from "../behaviour/faults/in-force.ts";
import { routeProblem } from "../behaviour/faults/route.ts";
import { createCallLog } from "../behaviour/journal/calls.ts";
import { createJournal } from "../behaviour/journal/journal.ts";
import { emitter } from "../core/async.ts";
import { manualClock, systemClock } from "../core/clock.ts";
import { addressOf } from "../core/exchange.ts";
import { Refusal } from "../core/refusal.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import { createWaiting, type Operator } from "../scenario/operator.ts";
import type { Kept } from "../scenario/player.ts";
import { idSource, newToken } from "./ids.ts";
import { checked, checkedChange, checkedFaults } from "./inputs.ts";
import type { Controls } from "./interface.ts";
import type { MockOptions } from "./options.ts";
import { createScript } from "./script.ts";
import { type Adapter, type Session, startSession } from "./session.ts";

export type Lifecycle = Awaited<ReturnType<typeof createLifecycle>>;

export async function createLifecycle(options: MockOptions, adapter: Adapter) {
  const { like, heartbeatMs, onWarning: warn = console.warn } = options;
  const script = await createScript(options.scenario ?? "default", adapter);
  const clock = options.clock === "manual" ? manualClock() : systemClock;
  const newId = idSource(adapter.sha256, options.seed);
  const [journal, calls, faults, statusChanged] = [createJournal(clock), createCallLog(), faultsInForce(), emitter()];
  const closing = new AbortController();
  const operator: Operator = {
    ...createWaiting(() => ({ id: newId(), at: clock.now() }), statusChanged.emit),
    disturb(step) {
      if (!faults.isTimelineOn) return;
      if (step.faults) faults.script(step.faults);
      if (step.disrupt) inBackground(methods.disrupt(step.disrupt));
    },
    warn,
  };
  let down: string | undefined;
  let current: Session | undefined;
  let epoch = 0;
  let restarts = 0;
  let queue: Promise<unknown> = Promise.resolve();

  function inTurn(change: () => void | Promise<void>): Promise<void> {
    const done = queue.then(async () => {
      closing.signal.throwIfAborted();
      await change();
    });
    queue = done.catch(() => {});
    return done;
  }
  const changing = (change: () => void | Promise<void>) =>
    inTurn(change).finally(() => current && statusChanged.emit());
  const inBackground = (work: Promise<unknown>) =>
    work.catch((failure) => closing.signal.aborted || warn(messageOf(failure)));

  function session(): Session {
    if (!current) throw new Refusal("no_context", "The mock is still starting");
    return current;
  }

  async function open(port?: number, token = newToken(), kept?: Kept): Promise<void> {
    const shared = { like, heartbeatMs, clock, newId, journal, calls, faults, operator };
    current = await startSession(script.playing(), { ...shared, port, token, kept }, adapter);
    warnOfRoutes();
  }

  const served = () => Object.keys(session().core.router.routes);
  const warnedOf = new Set<string>();

  /** The user's route errors have been checked, so any that cannot fire is the scenario's. */
  function warnOfRoutes(): void {
    for (const { route } of faults.now.errors ?? []) {
      const problem = warnedOf.has(route) ? undefined : routeProblem(route, served());
      warnedOf.add(route);
      if (problem) warn(`The scenario's route error never fires. ${problem}`);
    }
  }

  function sidecar(): MockStatus["sidecar"] {
    const { core, transport } = session();
    return { ...addressOf(transport.port, core.settings.token), sessionId: core.settings.sessionId };
  }

  function play(next: ScenarioDefinition, how: "begin" | "update"): void {
    if (how === "begin") {
      epoch += 1;
      operator.holds.reset();
      session().core.events.clear();
    }
    faults.begin(next.faults);
    session().player[how](next);
  }

  function playPart(next: ScenarioDefinition, part: ScenarioDefinition): void {
    const change = checkedChange({ set: part.faults }, served());
    session().player.add(next, part);
    faults.change(change);
  }

  async function replaceSession({ keepAddress, keepPort = keepAddress, keepState }: StartOptions): Promise<void> {
    const { port, token } = sidecar();
    // After a crash, this only takes the discovery file away.
    await session().stop("restart");
    operator.holds.reset();
    try {
      const kept = keepState ? session().player.keep() : undefined;
      await open(keepPort ? port : undefined, keepAddress ? token : undefined, kept);
      down = undefined;
    } catch (failure) {
      down = `The sidecar could not start: ${messageOf(failure)}`;
      throw failure;
    }
    epoch += 1;
    restarts += 1;
    options.onRestart?.();
  }

  /** The control methods that take their turn. Those that change faults wait until the discovery file shows them. */
  const methods = {
    async start(how = {}) {
      checked("start", how);
      await changing(() => (down ? replaceSession(how) : undefined));
    },
    async stop(how = {}) {
      const { crash } = checked("stop", how);
      await changing(async () => {
        if (down) return;
        down = crash ? "The sidecar has crashed." : "The sidecar has been stopped.";
        await (crash ? session().crash() : session().stop("shutdown"));
      });
    },
    async restart(how = {}) {
      const { crash, ...kept } = checked("restart", how);
      await changing(async () => {
        if (crash) await session().crash();
        await replaceSession(kept);
      });
    },
    async disrupt(disruption): Promise<void> {
      checked("disruption", disruption);
      return disruption === "restart" ? methods.restart() : session().disrupt(disruption);
    },
    useScenario: (source) => changing(async () => play(await script.choose(source), "begin")),
    async use(source) {
      await changing(() => script.addPart(source, playPart));
      await queue;
    },
    async reset() {
      await changing(async () => {
        // First, so that the feed shows the events that a client can still be sent.
        journal.clear();
        play(script.withoutParts(), "begin");
        // A test that left the sidecar down must not fail the next, so it comes back where its clients look for it.
        if (down) await replaceSession({ keepAddress: true });
      });
      journal.hideSoFar();
      calls.reset();
    },
    async setFaults(next) {
      faults.replace(checkedFaults(next, served()));
      await queue;
    },
    async changeFaults(change) {
      faults.change(checkedChange(change, served()));
      await queue;
    },
  } satisfies Partial<Controls>;

  faults.begin(script.playing().faults);
  faults.changed.on(() => {
    if (current) warnOfRoutes();
    statusChanged.emit();
    inBackground(inTurn(() => (down ? undefined : session().transport.applyFaults?.())));
  });

  return {
    clock,
    journal,
    calls,
    operator,
    script,
    statusChanged,
    closed: closing.signal,
    session,
    sidecar,
    methods,
    down: () => down,
    open: (token?: string) => changing(() => open(options.port, token)),
    reload: () =>
      inBackground(
        changing(async () => {
          if (await script.reload((next) => play(next, "update"))) options.onReload?.();
        }),
      ),
    async close(): Promise<void> {
      closing.abort(new UserError("The mock has been closed"));
      await queue;
      await current?.transport.close("shutdown");
    },
    status: (): MockStatus => ({
      sidecar: sidecar(),
      down,
      epoch,
      restarts,
      like: like ?? null,
      ...script.status(),
      faults: structuredClone(faults.now),
      timeline: { on: faults.isTimelineOn, steps: structuredClone([...operator.faultSteps]) },
      approvals: operator.approvals.pending(),
      questions: operator.questions.pending(),
      holds: operator.holds.pending(),
      clock: { manual: "advance" in clock, now: clock.now() },
      journalClearedAt: journal.cleared().at,
      journalKept: journal.cleared().kept,
    }),
  };
}
