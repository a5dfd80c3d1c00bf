// What the harness is willing to hold. These limits are ours, so a sidecar that passes one is not blamed for it.
import { NotRun } from "../../runner/outcomes.ts";

export const MIB = 1024 * 1024;
export const MAX_REPLY_BYTES = 16 * MIB;
export const MAX_EVENT_CHARACTERS = 8 * MIB;
export const MAX_STREAM_CHARACTERS = 32 * MIB;
export const MAX_STREAM_EVENTS = 50_000;
/** Past this depth, validating or comparing a value would overflow the stack. */
export const MAX_JSON_DEPTH = 500;
/** A parsed value takes far more memory than its text. */
export const MAX_JSON_VALUES = 500_000;
/** How much of a request or a reply a report shows. */
export const SHOWN_CHARACTERS = 800;
/** A reply or an event that is too large to keep is read on. One that has not ended by this size never will. */
export const ENDLESS_BYTES = 256 * MIB;

export function beyondLimit(what: string): NotRun {
  return new NotRun(`${what}, which is more than the suite can hold.`, true);
}
