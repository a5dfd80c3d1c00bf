import fc from "fast-check";
import type { Requirement } from "../../specs/requirements/requirement.ts";
import { NotRun, Violation } from "../runner/outcomes.ts";
import type { Task } from "../runner/suite.ts";
import type { Time } from "../runner/time.ts";
import type { Law, Log } from "./law.ts";
import { showEvents } from "./notation.ts";
import { simplerLogs } from "./shrink.ts";
import type { Failure, Subject } from "./subjects/subject.ts";
import { lawWithId } from "./topics/index.ts";
import type { Evidence } from "./violation.ts";

const BATCH_SIZE = 100;
const LONG_SIZES = [35, 70, 140, 280, 550, 1100];
/** A quadratic reducer needs four times this for the next size, which must stay well inside the time-out. */
const SLOW_MS = 500;
const SHRINK_BUDGET_MS = 2500;
/** Each step of shrinking a crash or a hang costs a restart. */
const BREAKDOWN_SHRINK_BUDGET_MS = 20_000;
const SHRINK_HANG_MS = 300;

interface Setting {
  seed: number;
  runs: number;
  time: Time;
  timeoutMs: number;
  signal?: AbortSignal;
}

interface Search extends Setting {
  subject: Subject;
  batches?: Iterable<Log[]>;
  /** Whether this fault is to be shown as it was found. */
  skipsShrinking(evidence: Evidence): boolean;
}

/** Looks for a log that breaks a law. `note` says where the search fell short. */
export async function search(law: Law, options: Search): Promise<{ evidence?: Evidence; note?: string }> {
  const { subject, seed, runs, batches = randomLogs(law, seed, runs), timeoutMs, signal, skipsShrinking } = options;
  const judge = (logs: Log[]) => {
    signal?.throwIfAborted();
    return subject.judge(law, logs, timeoutMs);
  };
  const shrunk = async (failure: Failure) =>
    shown(skipsShrinking(failure.evidence) ? failure : await shrink(law, failure, options));

  // Each batch is made while the subject judges the one before.
  let judging: Promise<Failure | undefined> | undefined;
  for (const logs of batches) {
    if (await judging) break;
    judging = judge(logs);
  }
  const onRandom = await judging;
  if (onRandom) return shrunk(onRandom);
  const onSweep = law.sweep && (await judge(law.sweep()));
  if (onSweep) return shrunk(onSweep);
  const onExample = law.example && (await judge([law.example]));
  if (onExample) return shown(onExample);
  if (!law.long) return {};
  for (const size of LONG_SIZES) {
    // Parsed ids are interned, so a reducer that scans for an id compares them faster.
    const log: Log = JSON.parse(JSON.stringify(law.long(size, seed)));
    const elapsed = options.time.stopwatch();
    const failure = await judge([log]);
    if (failure) return shrunk(failure);
    if (size !== LONG_SIZES.at(-1) && elapsed() > Math.min(SLOW_MS, timeoutMs / 10)) {
      return { note: `The reducer is slow, so no log had more than ${size} turns.` };
    }
  }
  return {};
}

/** In batches, of which the first is made at once. Each log depends only on the seed, its law and its place. */
export function randomLogs({ id, logs, effort = 1 }: Law, seed: number, runs: number): Iterable<Log[]> {
  if (!logs) return [];
  const total = Math.ceil(runs * effort);
  const batchFrom = (made: number) => {
    const numRuns = Math.min(total - made, BATCH_SIZE);
    return fc.sample(logs, { seed: seedFor(`${id} ${made / BATCH_SIZE}`, seed), numRuns, unbiased: true });
  };
  function* startingWith(first: Log[]): Generator<Log[]> {
    yield first;
    for (let made = BATCH_SIZE; made < total; made += BATCH_SIZE) yield batchFrom(made);
  }
  return startingWith(batchFrom(0));
}

/** Laws that share a generator should not share their logs, and nor should batches. */
function seedFor(name: string, seed: number): number {
  return [...name].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0, seed);
}

function shown({ events, evidence }: Failure): { evidence: Evidence } {
  return { evidence: { ...evidence, counterexample: evidence.counterexample ?? showEvents(events) } };
}

/** Takes the first simpler log that fails in the same way, again and again, until there is none or the time is up. */
async function shrink(law: Law, found: Failure, { subject, time, timeoutMs, signal }: Search): Promise<Failure> {
  const { breakdown, message } = found.evidence;
  const hangs = breakdown === "hang";
  const until = time.now() + (breakdown ? BREAKDOWN_SHRINK_BUDGET_MS : SHRINK_BUDGET_MS);
  const patience = hangs ? Math.min(timeoutMs, SHRINK_HANG_MS) : timeoutMs;

  async function smallestFrom(known: Failure): Promise<Failure> {
    for (const events of simplerLogs(known.events)) {
      if (time.now() >= until) break;
      signal?.throwIfAborted();
      const failure = await subject.judge(law, [events], patience);
      if (!failure || failure.evidence.breakdown !== breakdown) continue;
      return smallestFrom(hangs ? { events, evidence: { ...failure.evidence, message } } : failure);
    }
    return known;
  }
  return smallestFrom(found);
}

/** The laws as tasks that run one after another on a subject. Each cause of failure is shrunk once. */
export function lawTasks(selected: readonly Requirement[], opening: Promise<Subject>, options: Setting): Task[] {
  const causes = new Set<string>();
  const skipsShrinking = (evidence: Evidence) => causes.has(causeOf(evidence));
  let hungIn: string | undefined;

  return selected.map(({ id, level }) => {
    const law = lawWithId(id);
    const batches = randomLogs(law, options.seed, options.runs);
    async function run(): Promise<string | undefined> {
      const subject = await opening;
      const obstacle = hungIn ? `The reducer hung in ${hungIn}. Mend that first.` : await subject.obstacle(law);
      if (obstacle) throw new NotRun(obstacle);

      const { evidence, note } = await search(law, { ...options, subject, batches, skipsShrinking });
      if (!evidence) return note;
      // Only a MUST that has failed makes it safe to leave the other laws out.
      if (evidence.breakdown === "hang" && level === "must") hungIn = id;
      if (level === "must") causes.add(causeOf(evidence));
      throw new Violation(evidence.message, { ...evidence, cause: causeOf(evidence) });
    }
    return { id, run };
  });
}

function causeOf({ breakdown, message, counterexample, actual }: Evidence): string {
  return breakdown ? message : `${counterexample}\n${actual}`;
}
