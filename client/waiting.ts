import type { Clock } from "../specs/clock.ts";

export const systemClock: Clock = {
  now: () => performance.now(),
  after(ms, action) {
    // A longer delay would overflow the timer, which would fire at once.
    const timer = setTimeout(action, Math.min(ms, 2 ** 31 - 1));
    return () => clearTimeout(timer);
  },
};

/** Ends early, without an error, when the signal aborts. An infinite pause ends only then. */
export function pause(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const end = () => {
      callOff?.();
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const callOff = Number.isFinite(ms) ? clock.after(ms, end) : undefined;
    signal?.addEventListener("abort", end);
  });
}

/**
 * Runs `work` with a signal that aborts when `outer` does, and when the work is over. Through `fail`, a handler that
 * runs outside the work's own promise can end it with an error.
 */
export async function inScope<Result>(
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal, fail: (error: unknown) => void) => Promise<Result>,
): Promise<Result> {
  const scope = new AbortController();
  const end = () => scope.abort();
  if (outer?.aborted) end();
  outer?.addEventListener("abort", end);
  try {
    return await new Promise((resolve, reject) => work(scope.signal, reject).then(resolve, reject));
  } finally {
    outer?.removeEventListener("abort", end);
    end();
  }
}
