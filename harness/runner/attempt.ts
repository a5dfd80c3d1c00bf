import { setMaxListeners } from "node:events";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { ALLOWED } from "./allowances.ts";
import { Doubts } from "./doubts.ts";
import { NotRun, type Outcome, Violation } from "./outcomes.ts";
import type { Attempt, Round, Task } from "./suite.ts";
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
export async function tryOnce(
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
