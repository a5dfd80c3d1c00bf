import { NotRun, Violation } from "./outcomes.ts";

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
  kind: (new (...args: never[]) => unknown) & { prototype: E },
  promise: Promise<T>,
): Promise<T | E> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof kind) return error;
    throw error;
  }
}

/** The promise's value. It rejects with the signal's reason as soon as that aborts. */
export function unlessAborted<T>(signal: AbortSignal | undefined, promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** Does all at once, and reports each that fails. They keep the order of the list, so that a report repeats. */
export async function eachAtOnce<T>(items: readonly T[], action: (item: T) => Promise<unknown>): Promise<void> {
  const settled = await Promise.allSettled(items.map(action));
  throwAll(settled.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : [])));
}

/** Does one after another. It goes on after a failure that has a scope, so that a known one hides no other. */
export async function eachInTurn<T>(items: readonly T[], action: (item: T) => Promise<unknown>): Promise<void> {
  const errors: unknown[] = [];
  for (const item of items) {
    const [outcome] = await Promise.allSettled([action(item)]);
    if (outcome?.status !== "rejected") continue;
    errors.push(outcome.reason);
    if (!(outcome.reason instanceof Violation && outcome.reason.evidence.scope)) break;
  }
  throwAll(errors);
}

function throwAll(errors: unknown[]): void {
  const [first, ...others] = errors.filter((error) => error instanceof Violation);
  if (first) first.evidence.others = [...(first.evidence.others ?? []), ...others];
  const unexpected = errors.find((error) => !(error instanceof Violation || error instanceof NotRun));
  if (errors.length > 0) throw unexpected ?? first ?? errors[0];
}
