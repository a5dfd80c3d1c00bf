// What the harness is willing to hold and to parse. These limits are ours, so a sidecar that passes one is not blamed for it.

import { messageOf } from "../../../specs/user-error.ts";
import { NotRun } from "../../runner/outcomes.ts";
import { excessIn } from "../../text/json-size.ts";

export const MIB = 1024 * 1024;
export const MAX_REPLY_BYTES = 16 * MIB;
export const MAX_STREAM = { events: 50_000, characters: 32 * MIB, charactersPerEvent: 8 * MIB };
/** Past this depth, validating or comparing a value would overflow the stack. */
const MAX_JSON_DEPTH = 500;
/** A parsed value takes far more memory than its text. */
const MAX_JSON_VALUES = 500_000;
/** How much of a request or a reply a report shows. */
export const SHOWN_CHARACTERS = 800;
/** A reply or an event that is too large to keep is read on. One that has not ended by this size never will. */
export const ENDLESS_BYTES = 256 * MIB;

export function beyondLimit(what: string): NotRun {
  return new NotRun(`${what}, which is more than the suite can hold.`, true);
}

export interface Parsed {
  value?: unknown;
  /** What keeps the text from being JSON. */
  problem?: string;
  /** Which of our limits keeps us from reading it. It may well be JSON. */
  excess?: string;
}

export function parseJson(text: string): Parsed {
  if (text === "") return { problem: "is empty" };
  const excess = excessIn(text, MAX_JSON_DEPTH, MAX_JSON_VALUES);
  if (excess?.of === "depth") return { problem: `is nested more than ${MAX_JSON_DEPTH} levels deep` };
  if (excess) return { excess: `has more than ${MAX_JSON_VALUES} values` };
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { problem: `is not JSON (${messageOf(error)})` };
  }
}
