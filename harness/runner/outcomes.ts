import type { Breach, Exchange, Finding } from "../../specs/report.ts";

/** Two readings of the run's clock. */
export type Span = readonly [from: number, to: number];

/** A request, and what has come back by the time that it is asked. */
export interface Traced {
  /** When it was sent and answered. */
  readonly span?: Span;
  exchange(): Exchange;
}

export interface Evidence {
  expected?: string;
  actual?: string;
  counterexample?: string;
  timeline?: string;
  /** A PNG file, in base64. */
  screenshot?: string;
  shown?: Traced[];
  /** When it happened, for want of an exchange that says so. */
  span?: Span;
  findings?: Finding[];
  /** Breaches that are text already. The others come from `scope` and `others`. */
  breaches?: Breach[];
  /** Where it showed, in words that are the same in every run, so that a baseline can name it. */
  scope?: string;
  /** What the same check found in other places. */
  others?: Violation[];
  /** Violations with the same cause are reported once. */
  cause?: string;
  /**
   * The requirements, as ids or globs, that the failed step took for granted. If one of them fails in this run, this
   * check is not run. If none does, the violation stands, so that no failure is lost.
   */
  reliesOn?: string[];
  /** The checks that have to run too for this to show again. */
  seenDuring?: string[];
  /** The time that was given, if too little of it may be the cause. */
  allowedMs?: number;
  /** It does not show on every try, so the command that repeats it tries many times. */
  intermittent?: boolean;
}

/** The subject broke the requirement of the check that is running. */
export class Violation<Details extends Evidence = Evidence> extends Error {
  constructor(
    message: string,
    readonly evidence: Readonly<Details> = {} as Details,
  ) {
    super(message);
  }

  /** A copy with more evidence. Several checks may hold one violation, so none changes it. */
  with(more: Evidence, message = this.message): Violation {
    return new (this.constructor as typeof Violation)(message, { ...this.evidence, ...more });
  }

  /** A copy that stands for these others too. */
  and(others: Violation[]): Violation {
    return this.with({ others: [...(this.evidence.others ?? []), ...others] });
  }
}

/** A request got no whole reply, so the sidecar may be gone. */
export class NoReply extends Violation {}

/** The check cannot tell. The message says what would let it. */
export class NotRun extends Error {
  constructor(
    message: string,
    /** Whether the check's profile lacks what it needs, as `--require` understands it. */
    readonly lacking = false,
  ) {
    super(message);
  }
}

/** The check cannot tell until another one passes. */
export class HeldUp extends NotRun {
  constructor(
    readonly by: string,
    detail = "",
    lacking = false,
  ) {
    super(`It needs ${by} to pass first. ${detail}`.trim(), lacking);
  }
}

/** How a check ended. Without a problem, it passed. */
export interface Outcome {
  problem?: Violation | NotRun;
  /** Where a check that passed fell short of its usual reach. */
  note?: string;
  /** The scopes that it judged, if they differ from run to run. */
  visited?: string[];
  durationMs?: number;
}

export function violationIn(outcome: Outcome | undefined): Violation | undefined {
  return outcome?.problem instanceof Violation ? outcome.problem : undefined;
}

/** What checks have shown of requirements other than their own: the first violation in each scope. */
export class Breaches {
  private readonly byId = new Map<string, Map<string | undefined, Violation>>();

  record(id: string, violation: Violation): void {
    const { scope } = violation.evidence;
    if (!this.has(id, scope)) this.byId.set(id, (this.byId.get(id) ?? new Map()).set(scope, violation));
  }

  has(id: string, scope: string | undefined): boolean {
    return Boolean(this.byId.get(id)?.has(scope));
  }

  of(id: string): Violation[] {
    return [...(this.byId.get(id)?.values() ?? [])];
  }
}

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit)}… (${text.length - limit} more characters)`;
}

/** A value as a person reads it in a message. */
export function show(value: unknown): string {
  return value === undefined ? "nothing" : clip(JSON.stringify(value), 300);
}

/** The outcome of a promise that may fail in one expected way. Any other error is thrown. */
export async function orError<T, E extends Error>(
  kind: (new (...args: never[]) => unknown) & { prototype: E },
  promise: Promise<T>,
): Promise<T | E> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof kind) return error;
    throw error;
  }
}

/** Does all at once, and reports each that fails. They keep the order of the list, so that a report repeats. */
export async function eachAtOnce<T>(items: readonly T[], action: (item: T) => Promise<unknown>): Promise<void> {
  const settled = await Promise.allSettled(items.map(action));
  throwAll(settled.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : [])));
}

/** Does one after another. It goes on after a failure that has a scope, so that a known one hides no other. */
export async function eachInTurn<T>(items: readonly T[], action: (item: T) => Promise<unknown>): Promise<void> {
  const errors: unknown[] = [];
  for (const item of items) {
    const [outcome] = await Promise.allSettled([action(item)]);
    if (outcome?.status !== "rejected") continue;
    errors.push(outcome.reason);
    if (!(outcome.reason instanceof Violation && outcome.reason.evidence.scope)) break;
  }
  throwAll(errors);
}

function throwAll(errors: unknown[]): void {
  const [first, ...others] = errors.filter((error) => error instanceof Violation);
  const unexpected = errors.find((error) => !(error instanceof Violation || error instanceof NotRun));
  if (errors.length > 0) throw unexpected ?? first?.and(others) ?? errors[0];
}
