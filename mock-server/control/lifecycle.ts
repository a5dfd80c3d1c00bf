// Starts, restarts and closes the sidecar, and changes its scenario. These take time, so they queue up and never overlap.
import type { Answer, Approval, Decision, MockStatus, PendingQuestion, RestartOptions } from "../../specs/control.ts";
import { BUILT_IN_SCENARIOS, type Disruption } from "../../specs/scenario.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { disruptStreams } from "../behaviour/faults/disruptions.ts";
import { faultsInForce } from "../behaviour/faults/in-force.ts";
import { routeProblem } from "../behaviour/faults/route.ts";
import { createJournal } from "../behaviour/journal/journal.ts";
import { emitter } from "../core/async.ts";
import { manualClock, systemClock } from "../core/clock.ts";
import { addressOf } from "../core/exchange.ts";
import { Refusal } from "../core/refusal.ts";
import { type LoadedScenario, loadScenario, type ScenarioSource } from "../scenario/load.ts";
import type { Operator } from "../scenario/project.ts";
import { createPrompts } from "../scenario/prompts.ts";
import { idSource, newToken } from "./ids.ts";
import type { MockOptions } from "./options.ts";
import { type Adapter, type Session, startSession } from "./session.ts";

export type Lifecycle = Awaited<ReturnType<typeof createLifecycle>>;

export async function createLifecycle(options: MockOptions, adapter: Adapter) {
  const { scenario: firstSource = "default", like, heartbeatMs, onWarning: warn = console.warn } = options;
  const first = await loadScenario(firstSource, adapter);
  const clock = options.clock === "manual" ? manualClock() : systemClock;
  const newId = idSource(adapter.sha256, options.seed);
  const [journal, faults, statusChanged] = [createJournal(clock), faultsInForce(), emitter()];
  const closing = new AbortController();
  const stamp = () => ({ id: newId(), at: clock.now() });
  const operator: Operator = {
    approvals: createPrompts<Approval, Decision>("approval", stamp, statusChanged.emit),
    questions: createPrompts<PendingQuestion, Answer[]>("question", stamp, statusChanged.emit),
    setFaults: faults.script,
    disrupt: (disruption) => inBackground(disrupt(disruption)),
    warn,
  };
  let scenario = first;
  let error: string | undefined;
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

  async function open(port?: number, token = newToken()): Promise<void> {
    const shared = { like, heartbeatMs, clock, newId, journal, faults, operator };
    current = await startSession(scenario, { ...shared, port, token }, adapter);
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

  function play(next: LoadedScenario, how: "begin" | "update"): void {
    [scenario, error] = [next, undefined];
    if (how === "begin") epoch += 1;
    faults.begin(next.definition.faults);
    session().player[how](next);
  }

  const restart = ({ keepAddress, keepPort = keepAddress }: RestartOptions) =>
    changing(async () => {
      const { port, token } = sidecar();
      await session().transport.close("restart");
      try {
        await open(keepPort ? port : undefined, keepAddress ? token : undefined);
        down = undefined;
      } catch (failure) {
        down = messageOf(failure);
        throw failure;
      }
      epoch += 1;
      restarts += 1;
      options.onRestart?.();
    });

  const disrupt = async (disruption: Disruption) =>
    disruption === "restart" ? restart({}) : disruptStreams(session().core, disruption);

  faults.begin(first.definition.faults);
  faults.changed.on(() => {
    if (current) warnOfRoutes();
    statusChanged.emit();
    inBackground(inTurn(() => session().transport.applyFaults?.()));
  });

  return {
    clock,
    journal,
    faults,
    operator,
    statusChanged,
    /** The first scenario's, if it has one. */
    file: first.file,
    closed: closing.signal,
    session,
    served,
    sidecar,
    restart,
    disrupt,
    settled: () => queue,
    start: (token?: string) => changing(() => open(options.port, token)),
    /** A request for the first scenario's name gets that scenario, wherever it came from. */
    useScenario: (source: ScenarioSource) =>
      changing(async () => {
        play(await loadScenario(source === first.name ? firstSource : source, adapter), "begin");
      }),
    reset: () => changing(() => play(scenario, "begin")),
    /** Takes up an edit of the first scenario's file, if that is playing. A broken edit changes nothing. */
    reload: () =>
      inBackground(
        changing(async () => {
          if (scenario.file !== first.file) return;
          try {
            play(await loadScenario(firstSource, adapter), "update");
          } catch (failure) {
            error = messageOf(failure);
            return warn(`${error}\nThe last good scenario goes on playing.`);
          }
          options.onReload?.();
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
      scenario: { name: scenario.name, description: scenario.definition.description, error },
      scenarios: [...new Set([first.name, ...BUILT_IN_SCENARIOS])],
      faults: structuredClone(faults.now),
      approvals: operator.approvals.pending(),
      questions: operator.questions.pending(),
      clock: { manual: "advance" in clock, now: clock.now() },
      journalClearedAt: journal.cleared().at,
      journalKept: journal.cleared().kept,
    }),
  };
}
