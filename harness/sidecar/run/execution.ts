import { messageOf, UserError } from "../../../specs/user-error.ts";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import { stopwatch, within } from "../../runner/waiting.ts";
import type { Check } from "../checks/check.ts";
import { STAYS_UP } from "../checks/survival.ts";
import { hasFixtures } from "../steps/calls.ts";
import { roomForChecks, SMALLEST_LIMIT } from "../steps/capacity.ts";
import { answers } from "../steps/liveness.ts";
import { type RunContext, Sidecar } from "../steps/sidecar.ts";
import type { WireOptions } from "../wire/wire.ts";
import { Audit } from "./audit.ts";
import { refuseRealCalls } from "./safety.ts";
import { overlap } from "./schedule.ts";

/** How a check ended. Without a problem, it passed. */
export interface Outcome {
  problem?: Violation | NotRun;
  durationMs?: number;
}

export interface Listener {
  started(id: string): void;
  ended(check: Check, outcome: Outcome): void;
}

type Phases = Record<"core" | "early" | "others" | "alone", readonly Check[]>;

/** Carries checks out: their order, their deadlines, their clean-up, and what follows when the sidecar dies. */
export class Execution {
  readonly audit = new Audit();
  private readonly open = new Set<Sidecar>();

  constructor(
    private readonly wire: WireOptions,
    private readonly context: RunContext,
    private readonly listener: Listener,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** `core` comes first, while the sidecar has every slot free and its stream is idle. */
  async runAll({ core, early, others, alone }: Phases): Promise<void> {
    const closeAll = () => {
      for (const s of this.open) s.close();
    };
    this.signal?.addEventListener("abort", closeAll);
    try {
      await overlap(core, 0, (check) => this.run(check));
      for (const check of early) await this.run(check);
      const room = await this.room(others);
      for (const quiet of [false, true]) {
        const group = others.filter((check) => Boolean(check.quiet) === quiet);
        await overlap(group, room, (check) => this.run(check));
      }
      for (const check of alone) await this.run(check);
    } finally {
      this.signal?.removeEventListener("abort", closeAll);
      closeAll();
    }
  }

  private async room(checks: readonly Check[]): Promise<number> {
    const s = this.sidecarFor(checks[0]?.id ?? "");
    const worthAsking =
      checks.reduce((sum, { calls = 0 }) => sum + calls, 0) > 3 * SMALLEST_LIMIT && hasFixtures(s, "wait", "log");
    const room = worthAsking ? await roomForChecks(s).catch(() => SMALLEST_LIMIT) : SMALLEST_LIMIT;
    await s.finish();
    return room;
  }

  private sidecarFor(id: string): Sidecar {
    const onRequest: WireOptions["onRequest"] = (request) => refuseRealCalls(this.context, request);
    const s = new Sidecar({ ...this.wire, ...this.audit.observers(id), onRequest }, this.context);
    this.open.add(s);
    s.signal.addEventListener("abort", () => this.open.delete(s));
    return s;
  }

  private async run(check: Check): Promise<void> {
    this.signal?.throwIfAborted();
    const restartsIt = check.needs?.includes("start");
    if (!restartsIt && this.audit.sightings.has(STAYS_UP)) {
      return this.listener.ended(check, {
        problem: new NotRun(`It needs the sidecar to stay up: see ${STAYS_UP}.`, true),
      });
    }
    this.listener.started(check.id);
    const elapsed = stopwatch();
    const problem = await this.attempt(check);
    if (problem instanceof Violation && !restartsIt && !(await answers(this.wire))) {
      problem.evidence.cause = STAYS_UP;
      const message = `The sidecar stopped answering during ${check.id}, or just before. ${problem.message}`;
      this.audit.record(STAYS_UP, check.id, new Violation(message, problem.evidence));
    }
    this.signal?.throwIfAborted();
    this.listener.ended(check, { problem, durationMs: Math.round(elapsed()) });
  }

  private async attempt(check: Check): Promise<Outcome["problem"]> {
    const s = this.sidecarFor(check.id);
    const deadlineMs = Math.max(60_000, 12 * s.timeoutMs) + (check.extraMs?.(s) ?? 0);
    try {
      if (
        await within(
          deadlineMs,
          check.run(s).then(() => true),
        )
      )
        return;
      return new Violation(`The sidecar answered so slowly that the check had not ended after ${deadlineMs} ms.`);
    } catch (error) {
      this.signal?.throwIfAborted();
      if (error instanceof Violation && s.last) error.evidence.shown ??= [s.last];
      if (error instanceof Violation || error instanceof NotRun) return error;
      throw error instanceof UserError ? error : new Error(`${check.id}: ${messageOf(error)}`, { cause: error });
    } finally {
      await s.finish();
    }
  }
}
