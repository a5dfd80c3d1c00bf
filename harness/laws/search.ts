import fc, { type Arbitrary } from "fast-check";
import type { Law, Log } from "./law.ts";
import { showEvents } from "./notation.ts";
import { ShrinkingLogs } from "./shrink.ts";
import type { Subject } from "./subjects/subject.ts";
import type { Evidence } from "./violation.ts";

const LONG_SIZES = [35, 70, 140, 280, 550, 1100];
/** A quadratic reducer needs four times this for the next size, which must stay well inside the time-out. */
const SLOW_MS = 500;
const SHRINK_BUDGET_MS = 2500;
const SHRINK_HANG_MS = 300;

export interface Search {
  subject: Subject;
  seed: number;
  runs: number;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Whether this fault is to be shown as it was found. */
  skipsShrinking(evidence: Evidence): boolean;
}

/** Looks for a log that breaks a law. `note` says where the search fell short. */
export async function search(law: Law, options: Search): Promise<{ evidence?: Evidence; note?: string }> {
  const { seed, runs, timeoutMs } = options;
  let evidence = law.logs && (await tryLogs(law, law.logs, Math.ceil(runs * (law.effort ?? 1)), options));
  evidence ??=
    law.example && (await tryLogs(law, fc.constant(law.example), 1, { ...options, skipsShrinking: () => true }));
  if (evidence || !law.long) return { evidence };
  for (const size of LONG_SIZES) {
    const started = performance.now();
    evidence = await tryLogs(law, fc.constant(law.long(size, seed)), 1, options);
    if (evidence || size === LONG_SIZES.at(-1)) break;
    if (performance.now() - started > Math.min(SLOW_MS, timeoutMs / 10)) {
      return { note: `The reducer is slow, so no log had more than ${size} turns.` };
    }
  }
  return { evidence };
}

async function tryLogs(
  law: Law,
  logs: Arbitrary<Log>,
  numRuns: number,
  options: Search,
): Promise<Evidence | undefined> {
  const { subject, seed, timeoutMs, signal, skipsShrinking } = options;
  let smallest: Evidence | undefined;
  let shrinkUntil = Infinity;
  // fast-check would take a fault of our own, or an abort, for a counterexample.
  let fault: { error: unknown } | undefined;

  async function passes(events: Log): Promise<boolean> {
    signal?.throwIfAborted();
    const hangs = smallest?.breakdown === "hang";
    const evidence = await subject.judge(law, events, hangs ? Math.min(timeoutMs, SHRINK_HANG_MS) : timeoutMs);
    if (!evidence || (smallest && evidence.breakdown !== smallest.breakdown)) return true;
    if (!smallest) shrinkUntil = performance.now() + (skipsShrinking(evidence) ? 0 : SHRINK_BUDGET_MS);
    const { message } = hangs && smallest ? smallest : evidence;
    smallest = { ...evidence, message, counterexample: evidence.counterexample ?? showEvents(events) };
    return false;
  }

  const shrinking = new ShrinkingLogs(logs, () => !fault && performance.now() < shrinkUntil);
  const property = fc.asyncProperty(shrinking, (events) =>
    passes(events).catch((error) => {
      fault = { error };
      return false;
    }),
  );
  await fc.check(property, { seed: seedFor(law, seed), numRuns });
  if (fault) throw fault.error;
  return smallest;
}

/** Laws that share a generator should not share their logs. */
function seedFor({ id }: Law, seed: number): number {
  return [...id].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0, seed);
}
