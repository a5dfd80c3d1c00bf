/** The promise's value, or `undefined` if it takes longer than `ms`. */
export async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  // After a stall of our own, timers run before sockets are read. The extra turn lets a reply that is already here win.
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => setImmediate(resolve, undefined), Math.max(0, ms));
  });
  try {
    return await Promise.race([promise, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Starts a stopwatch, which the returned function reads in milliseconds. */
export function stopwatch(): () => number {
  const start = performance.now();
  return () => performance.now() - start;
}

/** The outcome of a promise that may fail in one expected way. Any other error is thrown. */
export async function orError<T, E extends Error>(
  kind: new (...args: never[]) => E,
  promise: Promise<T>,
): Promise<T | E> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof kind) return error;
    throw error;
  }
}

/** Does all at once. If several fail, the first in the list is the one that is thrown, so that a report repeats. */
export async function eachAtOnce<T>(items: readonly T[], action: (item: T) => Promise<unknown>): Promise<void> {
  const failed = (await Promise.allSettled(items.map(action))).find((outcome) => outcome.status === "rejected");
  if (failed) throw failed.reason;
}
