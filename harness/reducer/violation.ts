import type { AdapterEmit } from "../../specs/conversation/index.ts";
import { jsonPath } from "../../specs/schema-problems.ts";
import { Violation } from "../runner/outcomes.ts";
import { firstDifference } from "./data.ts";
import { showEvents, showState, showValue } from "./notation.ts";

/** How a law was broken, as plain data that can leave the process in which it was found. */
export interface Evidence {
  message: string;
  counterexample?: string;
  expected?: string;
  actual?: string;
  /** Set when the reducer gave no state to judge. Such a fault breaks many laws at once. */
  breakdown?: "refusal" | "malformed" | "hang";
}

export function violation(evidence: Evidence): Violation<Evidence> {
  return new Violation(evidence.message, evidence);
}

/** The evidence of a broken law. Any other error is thrown on. */
export function evidenceIn(error: unknown): Evidence {
  if (error instanceof Violation) return error.evidence as Evidence;
  throw error;
}

/** Breaks the law unless the two states, or parts of states, are equal. `events` is the log, if not the law's own. */
export function expectSame(
  message: string | (() => string),
  expected: object,
  actual: object,
  events?: AdapterEmit[],
): void {
  const difference = firstDifference(expected, actual);
  if (!difference) return;
  const side = (state: object, value: unknown) =>
    `${showState(state)}\n${jsonPath(difference.path)} is ${value === undefined ? "absent" : showValue(value)}`;
  throw violation({
    message: typeof message === "string" ? message : message(),
    counterexample: events && showEvents(events),
    expected: side(expected, difference.expected),
    actual: side(actual, difference.actual),
  });
}
