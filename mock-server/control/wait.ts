import { systemClock } from "../clock.ts";
import { Refusal } from "../refusal.ts";

const DEFAULT_WAIT_MS = 5000;

/** Resolves with the first value that `watch` finds. `watch` returns what stops it. The time-out is in real time. */
export async function waitUntil<T>(
  what: string,
  watch: (found: (value: T) => void) => () => void,
  timeoutMs = DEFAULT_WAIT_MS,
): Promise<T> {
  const stops: (() => void)[] = [];
  try {
    return await new Promise<T>((resolve, reject) => {
      const giveUp = () => reject(new Refusal("timeout", `No ${what} came within ${timeoutMs} ms`, 408));
      stops.push(watch(resolve), systemClock.after(timeoutMs, giveUp));
    });
  } finally {
    for (const stop of stops) stop();
  }
}
