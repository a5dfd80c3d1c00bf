import { randomInt } from "node:crypto";
import { setMaxListeners } from "node:events";
import picomatch from "picomatch";
import type { CheckResult, Profile, Report, Subject } from "../../specs/report.ts";
import { UserError } from "../../specs/user-error.ts";
import { withVerdict } from "../report/verdict.ts";
import { DEFAULT_COMMAND } from "../text/words.ts";
import { groupByCause, passBlameOn } from "./diagnosis.ts";
import { Breaches, type Evidence, NotRun, type Outcome, orError, type Violation, violationIn } from "./outcomes.ts";
import { combined, repeatCommand, resultOf } from "./results.ts";
import { Secrets } from "./secrets.ts";
import { type Filter, select } from "./selection.ts";
import { runStage } from "./stage.ts";
import type { Plan, Round, RunOptions, Suite } from "./suite.ts";
import { Time } from "./time.ts";
import { TCP } from "./transport.ts";

/** Enough to show again, in 19 runs of 20, what shows in one run of six. */
const REPEATS_FOR_A_RACE = 20;

const BAILED = new NotRun("--bail ended the run at its first failure.");

/** Runs a suite's selected checks and gives the report. It prints nothing. */
export async function runSuite(suite: Suite, options: RunOptions): Promise<Report> {
  const run = new Run(suite, options);
  try {
    return await run.report();
  } catch (error) {
    options.signal?.throwIfAborted();
    const hide = (text: string) => run.secrets.hide(text);
    if (error instanceof UserError) throw new UserError(hide(error.message), error.hint);
    if (error instanceof Error) Object.assign(error, { message: hide(error.message), stack: hide(error.stack ?? "") });
    throw error;
  }
}

class Run {
  readonly secrets = new Secrets();
  private readonly selected;
  private readonly time: Time;
  private readonly seed: number;
  private readonly rounds: number;
  /** For each check, its result in every round so far. */
  private readonly history = new Map<string, CheckResult[]>();
  private readonly results = new Map<string, CheckResult>();
  private readonly evidence = new Map<string, Evidence | undefined>();
  private readonly lacking = new Set<Profile>();
  private readonly bailing = new AbortController();

  constructor(
    private readonly suite: Suite,
    private readonly options: RunOptions,
  ) {
    this.selected = select(suite.requirements, options);
    this.time = new Time(options.clock);
    this.seed = options.seed ?? randomInt(1, 2 ** 31);
    this.rounds = options.repeat ?? 1;
    if (!(Number.isInteger(this.rounds) && this.rounds >= 1)) throw new RangeError("repeat must be 1 or more");
  }

  async report(): Promise<Report> {
    const elapsed = this.time.stopwatch();
    const { requirements, required } = this.suite;
    const { subject, plan } = await this.round(0);
    const { signal: bailed } = this.bailing;
    for (let index = 1; index < this.rounds && !bailed.aborted; index++) await this.round(index);
    const checks = requirements.flatMap(({ id }) => this.results.get(id) ?? []);
    groupByCause(checks, (id) => this.evidence.get(id)?.cause);
    if (this.suite.startsAnew && this.rounds === 1 && !bailed.aborted) await this.tryCommands(checks, plan, elapsed());
    const lacks = (name: string) =>
      this.lacking.has(name as Profile) ||
      !checks.some(({ id, profile, status }) => (name === id || name === profile) && status !== "not-run");
    const profileOf = (name: string) => requirements.find(({ id }) => id === name)?.profile ?? (name as Profile);
    return withVerdict({
      seed: this.seed,
      durationMs: Math.round(elapsed()),
      strict: this.options.strict ?? false,
      subject,
      checks,
      ...(required && !bailed.aborted && { lacking: [...new Set(required.filter(lacks).map(profileOf))] }),
      filteredOut: requirements.length - checks.length,
    });
  }

  private async round(index: number): Promise<{ subject: Subject; plan: Plan }> {
    const { selected, secrets, time, options } = this;
    const cleanUps: (() => unknown)[] = [];
    const signal = AbortSignal.any([options.signal ?? [], this.bailing.signal].flat());
    // Every check that runs listens to it.
    setMaxListeners(0, signal);
    signal.throwIfAborted();
    try {
      const afterwards = (cleanUp: () => unknown) => void cleanUps.unshift(cleanUp);
      const outcomes = new Map<string, Outcome>();
      const given = { seed: this.seed + index, time, transport: options.transport ?? TCP, signal };
      const round = { ...given, selected, outcomes, breaches: new Breaches(), secrets, afterwards };
      const plan = await this.suite.plan(round);
      const subject = { ...plan.subject, name: secrets.hide(plan.subject.name) };
      const ids = selected.map(({ id }) => id);
      if (index === 0) options.onProgress?.({ type: "run-started", subject, seed: this.seed, ids });
      await this.carryOut(plan, round, index);
      return { subject, plan };
    } finally {
      for (const cleanUp of cleanUps) await cleanUp();
    }
  }

  private async carryOut(plan: Plan, round: Round & { outcomes: Map<string, Outcome> }, index: number): Promise<void> {
    const [{ onProgress }, { outcomes }] = [this.options, round];
    const recorded = new Set<string>();
    const record = (id: string, outcome: Outcome) => {
      recorded.add(id);
      const result = this.record(id, outcome, plan);
      if (result && (index === this.rounds - 1 || this.bailing.signal.aborted))
        onProgress?.({ type: "check-ended", result });
    };
    const listener = {
      started: (id: string) => onProgress?.({ type: "check-started", id }),
      ended: (id: string, outcome: Outcome) => {
        outcomes.set(id, outcome);
        // A later failure of what it relied on could still take the blame.
        if (!plan.judgedLast?.has(id) && !violationIn(outcome)?.evidence.reliesOn?.length) record(id, outcome);
        if (this.options.bail && hasFailed(this.suite, plan, round, this.options)) this.bailing.abort(BAILED);
      },
    };
    try {
      for (const stage of plan.stages) await runStage(stage, round, listener);
    } catch (error) {
      if (error !== BAILED) throw error;
      for (const { id } of round.selected) if (!outcomes.has(id)) outcomes.set(id, { problem: BAILED });
    }
    plan.conclude?.(outcomes);
    const musts = this.suite.requirements.flatMap(({ id, level }) => (level === "must" ? id : []));
    passBlameOn(outcomes, musts);
    for (const [id, outcome] of outcomes) if (!recorded.has(id)) record(id, outcome);
  }

  private command(plan: Plan, result: CheckResult, { only = [], skip = [] }: Filter, times = 1): string | undefined {
    const line = plan.commandLine([...new Set(only)].join(), result);
    const flags = { ...line?.flags, skip: skip.join() || undefined, repeat: times > 1 && times };
    return line && repeatCommand(this.options.command ?? DEFAULT_COMMAND, { ...line, flags });
  }

  /**
   * Tries the command of each finding on a new subject, for as long again as the run took. A finding that does not show
   * by itself may show with the first that does, which is then its cause.
   */
  private async tryCommands(checks: CheckResult[], plan: Plan, runMs: number): Promise<void> {
    const elapsed = this.time.stopwatch();
    const [alone, others]: [CheckResult[], CheckResult[]] = [[], []];
    for (const check of checks) {
      // A check of the lifecycle has had new starts already.
      if (!check.repeat || check.sameCauseAs || check.profile === "lifecycle") continue;
      if (this.evidence.get(check.id)?.intermittent || this.idsFor(check).length >= this.selected.length) continue;
      if (elapsed() < runMs) ((await this.showsAgain(check)) ? alone : others).push(check);
    }
    for (const check of others) {
      const cause = alone[0] && (await this.showsAgain(check, alone[0])) ? alone[0] : undefined;
      check.message += ` It shows only ${cause ? `with ${cause.id}` : "after other checks, or beside them"}.`;
      check.repeat = this.command(plan, check, cause ? { only: this.idsFor(check, cause) } : this.options);
      if (cause) check.sameCauseAs = cause.id;
      for (const breach of check.breaches ?? []) breach.repeat &&= check.repeat;
    }
  }

  /** Whether the check fails on a new subject, with only these others. */
  private async showsAgain(check: CheckResult, ...others: CheckResult[]): Promise<boolean> {
    const only = this.idsFor(check, ...others);
    const options = { ...this.options, only, skip: [], seed: this.seed, bail: false, onProgress: undefined };
    const again = await orError(UserError, runSuite({ ...this.suite, startsAnew: false }, options));
    if (again instanceof UserError) return true;
    const shown = again.checks.find(({ id, repeat }) => id === check.id && repeat);
    // No other check's traffic is mixed into this.
    if (shown?.output) check.output = shown.output;
    return shown !== undefined;
  }

  private idsFor(...checks: CheckResult[]): string[] {
    return [...new Set(checks.flatMap(({ id }) => [id, ...(this.evidence.get(id)?.seenDuring ?? [])]))];
  }

  private record(id: string, outcome: Outcome, plan: Plan): CheckResult | undefined {
    const requirement = this.suite.requirements.find((known) => known.id === id);
    if (!requirement) throw new Error(`the check ${id} has no requirement`);
    if (outcome.problem instanceof NotRun && outcome.problem.lacking) this.lacking.add(requirement.profile);
    const repeat = ({ evidence: { seenDuring = [], intermittent } }: Violation, result: CheckResult) => {
      const times = Math.max(this.rounds, intermittent ? REPEATS_FOR_A_RACE : 1);
      return this.command(plan, result, { only: [id, ...seenDuring] }, times);
    };
    const all = [...(this.history.get(id) ?? []), resultOf(requirement, outcome, this.secrets, repeat, plan.outputAt)];
    const result = this.rounds > 1 ? combined(all) : all[0];
    this.history.set(id, all);
    this.evidence.set(id, this.evidence.get(id) ?? violationIn(outcome)?.evidence);
    if (result) this.results.set(id, result);
    return result;
  }
}

/** For `--bail`: whether a round already has a failure that the rest of it could not take back. */
function hasFailed({ requirements }: Suite, plan: Plan, round: Round, options: RunOptions): boolean {
  const { strict, excusable = [] } = options;
  const soFar = new Map<string, Outcome>(round.outcomes);
  plan.conclude?.(soFar);
  const hasPassed = (id: string) => soFar.has(id) && !soFar.get(id)?.problem;
  return requirements.some(({ id, level }) => {
    const violation = violationIn(soFar.get(id));
    if (!violation || (level === "should" && !strict) || excusable.includes(id)) return false;
    // Whichever check takes the blame for it fails the run too, unless a baseline knows that one.
    if (excusable.length === 0) return true;
    const isReliedOn = picomatch(violation.evidence.reliesOn ?? []);
    return !plan.judgedLast?.has(id) && round.selected.every((other) => !isReliedOn(other.id) || hasPassed(other.id));
  });
}
