import { messageOf, UserError } from "../../specs/user-error.ts";
import { Inconclusive, NotRun, type Outcome, Violation } from "./outcomes.ts";
import { watchStalls } from "./stalls.ts";
import type { Story, Task } from "./suite.ts";
import { unlessAborted, within } from "./waiting.ts";

/** How long a check that is interrupted may take to put things back. */
const INTERRUPTED_CLEAN_UP_MS = 5000;
/** A stall of more than this part of the time allowed excuses a subject that was late. */
const EXCUSING_SHARE = 1 / 3;

/** One try of one check. */
export interface Attempt {
  /** From 1. Later tries run alone, and may be more patient. */
  number: number;
  /** Aborts when the story must stop: it has ended, is past its deadline, or the run is interrupted. */
  signal: AbortSignal;
  /** Runs when the story has stopped, however it stopped. The last one added runs first. */
  afterwards(cleanUp: () => unknown): void;
  /** The longest that the machine has kept the suite waiting during this try. */
  stallMs(): number;
}

/** Runs a story within its task's deadline, and cleans up after it. */
export async function tryStory(task: Task, story: Story, number: number, interruption?: AbortSignal): Promise<Outcome> {
  interruption?.throwIfAborted();
  const stopping = new AbortController();
  const cleanUps: (() => unknown)[] = [];
  const stalls = watchStalls();
  const afterwards = (cleanUp: () => unknown) => void cleanUps.unshift(cleanUp);
  try {
    const running = story({ number, signal: stopping.signal, afterwards, stallMs: stalls.longestMs });
    const ending = unlessAborted(
      interruption,
      running.then((note): Outcome => (note ? { note } : {})),
    );
    const outcome = await (task.deadlineMs ? within(task.deadlineMs, ending) : ending);
    const tooSlow = `It had not ended after ${task.deadlineMs} ms. Run it on a machine with less load, or raise --timeout.`;
    return outcome ?? { problem: new NotRun(tooSlow, true) };
  } catch (error) {
    interruption?.throwIfAborted();
    if (error instanceof Violation) return { problem: excused(error, stalls.longestMs()) ?? error };
    if (error instanceof NotRun) return { problem: error };
    throw error instanceof UserError ? error : new Error(`${task.id}: ${messageOf(error)}`, { cause: error });
  } finally {
    stalls.stop();
    stopping.abort();
    const cleaning = inTurn(cleanUps);
    await unlessAborted(interruption, cleaning).catch(() => within(INTERRUPTED_CLEAN_UP_MS, cleaning));
  }
}

function excused({ evidence: { allowedMs } }: Violation, stallMs: number): Inconclusive | undefined {
  if (allowedMs === undefined || stallMs <= allowedMs * EXCUSING_SHARE) return;
  return new Inconclusive(
    `The machine stalled for ${Math.round(stallMs)} ms, so a limit of ${Math.round(allowedMs)} ms could not be judged. Run it with less load.`,
  );
}

/** A clean-up that fails does not change how the check ended. */
async function inTurn(cleanUps: (() => unknown)[]): Promise<void> {
  for (const cleanUp of cleanUps)
    await Promise.resolve()
      .then(cleanUp)
      .catch(() => {});
}
