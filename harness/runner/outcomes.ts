import type { Exchange } from "../../specs/report.ts";

/** A request, and what has come back by the time that it is asked. */
export interface Traced {
  exchange(): Exchange;
}

export interface Evidence {
  expected?: string;
  actual?: string;
  counterexample?: string;
  /** Left out, the check's last exchange is shown. */
  shown?: Traced[];
  /** Violations with the same cause are reported once. */
  cause?: string;
}

/** The sidecar broke the requirement of the check that is running. */
export class Violation extends Error {
  constructor(
    message: string,
    readonly evidence: Evidence = {},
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

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit)}… (${text.length - limit} more characters)`;
}

/** A value as a person reads it in a message. */
export function show(value: unknown): string {
  return value === undefined ? "nothing" : clip(JSON.stringify(value), 300);
}
