import fc from "fast-check";
import type { Law, Log } from "./law.ts";
import { showEvents } from "./notation.ts";
import { ShrinkingLogs } from "./shrink.ts";
import type { Failure, Subject } from "./subjects/subject.ts";
import type { Evidence } from "./violation.ts";

const BATCH_SIZE = 100;
const LONG_SIZES = [35, 70, 140, 280, 550, 1100];
/** A quadratic reducer needs four times this for the next size, which must stay well inside the time-out. */
const SLOW_MS = 500;
const SHRINK_BUDGET_MS = 2500;
/** Each step of shrinking a crash or a hang costs a restart. */
const BREAKDOWN_SHRINK_BUDGET_MS = 20_000;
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
  const { subject, seed, timeoutMs, signal, skipsShrinking } = options;
  const judge = (logs: Log[]) => {
    signal?.throwIfAborted();
    return subject.judge(law, logs, timeoutMs);
  };
  const shrunk = async (failure: Failure) =>
    shown(skipsShrinking(failure.evidence) ? failure : await shrink(law, failure, options));

  for (const logs of randomBatches(law, options)) {
    const failure = await judge(logs);
    if (failure) return shrunk(failure);
  }
  const onExample = law.example && (await judge([law.example]));
  if (onExample) return shown(onExample);
  if (!law.long) return {};
  for (const size of LONG_SIZES) {
    const started = performance.now();
    const failure = await judge([law.long(size, seed)]);
    if (failure) return shrunk(failure);
    if (size !== LONG_SIZES.at(-1) && performance.now() - started > Math.min(SLOW_MS, timeoutMs / 10)) {
      return { note: `The reducer is slow, so no log had more than ${size} turns.` };
    }
  }
  return {};
}

function* randomBatches(law: Law, { seed, runs }: Search): Generator<Log[]> {
  if (!law.logs) return;
  for (let left = Math.ceil(runs * (law.effort ?? 1)), batch = 0; left > 0; left -= BATCH_SIZE, batch++) {
    const numRuns = Math.min(left, BATCH_SIZE);
    yield fc.sample(law.logs, { seed: seedFor(`${law.id} ${batch}`, seed), numRuns, unbiased: true });
  }
}

function shown({ events, evidence }: Failure): { evidence: Evidence } {
  return { evidence: { ...evidence, counterexample: evidence.counterexample ?? showEvents(events) } };
}

async function shrink(law: Law, found: Failure, { subject, timeoutMs, signal }: Search): Promise<Failure> {
  const { breakdown, message } = found.evidence;
  const hangs = breakdown === "hang";
  const until = performance.now() + (breakdown ? BREAKDOWN_SHRINK_BUDGET_MS : SHRINK_BUDGET_MS);
  let smallest = found;
  // fast-check would take a fault of our own, or an abort, for a counterexample.
  let fault: { error: unknown } | undefined;

  async function passes(events: Log): Promise<boolean> {
    // A reducer with a memory may not fail on it twice.
    if (events === found.events) return false;
    signal?.throwIfAborted();
    const failure = await subject.judge(law, [events], hangs ? Math.min(timeoutMs, SHRINK_HANG_MS) : timeoutMs);
    if (!failure || failure.evidence.breakdown !== breakdown) return true;
    smallest = hangs ? { events, evidence: { ...failure.evidence, message } } : failure;
    return false;
  }

  const shrinking = new ShrinkingLogs(fc.constant(found.events), () => !fault && performance.now() < until);
  const property = fc.asyncProperty(shrinking, (events) =>
    passes(events).catch((error) => {
      fault = { error };
      return false;
    }),
  );
  await fc.check(property, { numRuns: 1 });
  if (fault) throw fault.error;
  return smallest;
}

/** Laws that share a generator should not share their logs, and nor should batches. */
function seedFor(name: string, seed: number): number {
  return [...name].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0, seed);
}
