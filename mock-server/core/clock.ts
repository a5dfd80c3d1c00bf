import type { Clock } from "../../specs/clock.ts";
import { nextTurn, realTimer, waitFor } from "./async.ts";

/** About 25 days. A longer delay would overflow Node's timers, and fire at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

const [setTimeout, clearTimeout] = [realTimer("setTimeout"), realTimer("clearTimeout")];

/** Its `now` counts from the epoch. */
export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, action) {
    const timer = setTimeout(action, Math.min(ms, LONGEST_DELAY_MS));
    timer.unref?.();
    return () => clearTimeout(timer);
  },
};

/** Resolves after `ms` on the clock, or rejects once the signal aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return waitFor((wake) => clock.after(ms, wake), signal);
}

/** Runs `action` after each `ms`, until the returned function is called. */
export function every(clock: Clock, ms: number, action: () => void): () => void {
  const repeat = () => {
    action();
    callOff = clock.after(ms, repeat);
  };
  let callOff = clock.after(ms, repeat);
  return () => callOff();
}

export interface ManualClock extends Clock {
  /** Runs all that falls due, in order, each at its own time. */
  advance(ms: number): Promise<void>;
}

const MANUAL_START = Date.UTC(2026, 0, 1);

/** A clock that moves only when told to. What has no delay still happens by itself. */
export function manualClock(): ManualClock {
  let now = MANUAL_START;
  let moving = Promise.resolve();
  /** In the order in which they fall due. */
  let timers: { at: number; action: () => void }[] = [];

  async function move(ms: number): Promise<void> {
    const target = now + ms;
    await nextTurn();
    for (let [next] = timers; next && next.at <= target; [next] = timers) {
      timers.shift();
      now = next.at;
      next.action();
      // What the action woke may set another timer that is due before the target.
      await nextTurn();
    }
    now = target;
  }

  return {
    now: () => now,
    after(ms, action) {
      const timer = { at: now + Math.max(ms, 0), action };
      timers.splice(timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
      if (ms <= 0) moving = moving.then(() => move(0));
      return () => {
        timers = timers.filter((other) => other !== timer);
      };
    },
    advance: (ms) => (moving = moving.then(() => move(ms))),
  };
}
