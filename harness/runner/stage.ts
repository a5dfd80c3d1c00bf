// The one rule for whether a failure counts. docs/architecture.md tells it in words.

import { setMaxListeners } from "node:events";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { ALLOWED } from "./allowances.ts";
import { asRace, ofVariations } from "./diagnosis.ts";
import { Doubts } from "./doubts.ts";
import { NotRun, type Outcome, Violation, violationIn } from "./outcomes.ts";
import { Room } from "./room.ts";
import type { Attempt, Round, Stage, Task, Variation } from "./suite.ts";
import { unlessAborted } from "./time.ts";

/** A stall of more than this part of the time allowed excuses a subject that was late. */
const EXCUSING_SHARE = 1 / 3;

export interface Tried {
  outcome: Outcome;
  /** Whether something other than the subject may have kept it from passing. */
  isInDoubt: boolean;
}

/** What a problem comes to, given what else has happened during the try. */
export function weigh(problem: Violation | NotRun, { doubts, stalls }: Pick<Attempt, "doubts" | "stalls">): Tried {
  const { standing } = doubts;
  const signs = problem instanceof Violation ? [problem.evidence, ...standing] : [];
  const allowedMs = signs.find((sign) => sign.allowedMs)?.allowedMs ?? Number.POSITIVE_INFINITY;
  const [stallMs, limitMs] = [stalls.longestMs(), allowedMs].map(Math.round);
  if (stalls.longestMs() <= allowedMs * EXCUSING_SHARE) return { outcome: { problem }, isInDoubt: standing.length > 0 };
  const excuse = `The machine stalled for ${stallMs} ms, so a limit of ${limitMs} ms could not be judged. Run it with less load.`;
  return { outcome: { problem: new NotRun(excuse) }, isInDoubt: true };
}

/** Tries a check once, within its deadline, and cleans up after it. */
async function tryOnce(
  task: Task,
  manner: Pick<Attempt, "isSecond" | "variations" | "room">,
  { time, signal }: Round,
): Promise<Tried> {
  signal.throwIfAborted();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const cleanUps: (() => unknown)[] = [];
  const [doubts, stalls] = [new Doubts(time), time.watchStalls()];

  try {
    const afterwards = (cleanUp: () => unknown) => void cleanUps.unshift(cleanUp);
    const running = task.run({ ...manner, doubts, stalls, signal: stopping.signal, afterwards });
    const ending = unlessAborted(
      signal,
      running.then((note): Outcome => (note ? { note } : {})),
    );
    const outcome = await (task.deadlineMs ? time.within(task.deadlineMs, ending) : ending);
    const tooSlow = `It had not ended after ${task.deadlineMs} ms. Run it on a machine with less load, or raise --timeout.`;
    return { outcome: outcome ?? { problem: new NotRun(tooSlow, true) }, isInDoubt: false };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Violation || error instanceof NotRun) return weigh(error, { doubts, stalls });
    throw error instanceof UserError ? error : new Error(`${task.id}: ${messageOf(error)}`, { cause: error });
  } finally {
    stalls.stop();
    stopping.abort();
    const cleaning = inTurn(cleanUps);
    await unlessAborted(signal, cleaning).catch(() => time.within(ALLOWED.cleanUp, cleaning));
  }
}

/** A clean-up that fails does not change how the check ended. */
async function inTurn(cleanUps: (() => unknown)[]): Promise<void> {
  for (const cleanUp of cleanUps) await Promise.allSettled([Promise.resolve().then(cleanUp)]);
}

type Listener = { started(id: string): void; ended(id: string, outcome: Outcome): void };

/** Gives each check its first try. Those whose failure does not count yet then get their second, one at a time. */
export async function runStage(stage: Stage, round: Round, listener: Listener): Promise<void> {
  const room = new Room(stage.atOnce, stage.room);
  const unsettled: { task: Task; first: Tried; firstMs: number }[] = [];
  const faults: unknown[] = [];
  /** For each check, those whose first tries overlapped with its own. */
  const [company, running] = [new Map<string, Set<string>>(), new Set<string>()];
  function end({ id }: Task, outcome: Outcome, ms: number): void {
    round.signal.throwIfAborted();
    listener.ended(id, { ...outcome, durationMs: Math.round(ms) });
  }

  async function tryFirst(task: Task): Promise<void> {
    if (faults.length > 0) return;
    listener.started(task.id);
    const { variations = [] } = task;
    const elapsed = round.time.stopwatch();
    company.set(task.id, new Set(running.add(task.id)));
    for (const id of running) company.get(id)?.add(task.id);
    const first = await tryOnce(task, { isSecond: false, variations, room }, round);
    running.delete(task.id);
    if (first.isInDoubt || (violationIn(first.outcome) && variations.length > 0)) {
      unsettled.push({ task, first, firstMs: elapsed() });
    } else end(task, first.outcome, elapsed());
  }

  async function trySecond(task: Task, first: Tried): Promise<Outcome> {
    const tryWith = async (variations: readonly Variation[]) =>
      (await tryOnce(task, { isSecond: true, variations, room }, round)).outcome;
    const violation = violationIn(first.outcome);
    const counts = violation && !first.isInDoubt;
    if (counts && isConfirmed(violation.evidence.cause, round)) return first.outcome;
    const second = await tryWith([]);
    // Of a failure that counts, only the name is open. A subject that it wore out has no more to say.
    if (second.problem || !violation) return counts && second.problem instanceof NotRun ? first.outcome : second;
    return (
      (await ofVariations(task, tryWith, round.breaches)) ?? (counts ? asRace(violation, company.get(task.id)) : second)
    );
  }

  // After a fault of our own, the checks that are running still have to clean up.
  const firstTry = (task: Task) => tryFirst(task).catch((fault) => faults.push(fault));
  await Promise.all(stage.tasks.map((task) => room.take(task.weight ?? 0, () => firstTry(task))));
  if (faults.length > 0) throw faults[0];
  for (const { task, first, firstMs } of unsettled) {
    const elapsed = round.time.stopwatch();
    end(task, await trySecond(task, first), firstMs + elapsed());
  }
}

/** Whether another check has already failed, steadily, from that cause. */
function isConfirmed(cause: string | undefined, { outcomes }: Round): boolean {
  const known = [...outcomes.values()].map((outcome) => violationIn(outcome)?.evidence);
  return cause !== undefined && known.some((evidence) => evidence?.cause === cause && !evidence.intermittent);
}
