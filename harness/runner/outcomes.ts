import type { Breach, Exchange, Finding } from "../../specs/report.ts";

/** A request, and what has come back by the time that it is asked. */
export interface Traced {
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
  /** The check that has to run too for this to show again. */
  seenDuring?: string;
  /** The time that was given, if too little of it may be the cause. A stall of the machine then excuses it. */
  allowedMs?: number;
  /** Other checks or bad luck may be the cause, so it counts only if it happens again with the check alone. */
  tentative?: boolean;
  /** It does not show on every try, so the command that repeats it tries many times. */
  intermittent?: boolean;
}

/** The subject broke the requirement of the check that is running. */
export class Violation<Details extends Evidence = Evidence> extends Error {
  constructor(
    message: string,
    readonly evidence: Details = {} as Details,
  ) {
    super(message);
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

/** The check cannot tell this time. It is tried again alone, and is not run if that does not help. */
export class Inconclusive extends NotRun {}

/** How a check ended. Without a problem, it passed. */
export interface Outcome {
  problem?: Violation | NotRun;
  /** Where a check that passed fell short of its usual reach. */
  note?: string;
  /** The scopes that it judged, if they differ from run to run. */
  visited?: string[];
  durationMs?: number;
}

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit)}… (${text.length - limit} more characters)`;
}

/** A value as a person reads it in a message. */
export function show(value: unknown): string {
  return value === undefined ? "nothing" : clip(JSON.stringify(value), 300);
}
