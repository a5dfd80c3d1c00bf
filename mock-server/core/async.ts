// Waiting and notifying, in ways that Node, browsers and the DOMs of test runners all have.

/** Like `await`, but a value that is ready costs no promise: most requests need none. */
export function andThen<T, U>(value: T | Promise<T>, next: (value: T) => U | Promise<U>): U | Promise<U> {
  // A sandbox or a library has promises of its own.
  const isPromise = typeof (value as Promise<T> | undefined)?.then === "function";
  return isPromise ? Promise.resolve(value).then(next) : next(value as T);
}

/**
 * The mock stands for another process, so a test's fake timers must not stop it. Those of vitest and Jest may be in
 * place before this loads, and then keep the real function on their clock.
 */
export function realTimer<Name extends "setTimeout" | "clearTimeout" | "setImmediate">(
  name: Name,
): (typeof globalThis)[Name] {
  return Object(globalThis[name]).clock?.[`_${name}`] ?? globalThis[name];
}

const setImmediate = realTimer("setImmediate");

/** Resolves in the next turn of the event loop, sooner than a timer would. */
export function nextTurn(): Promise<unknown> {
  return new Promise((resolve) => {
    if (typeof setImmediate === "function") return setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

export type Emitter<T = void> = ReturnType<typeof emitter<T>>;

export function emitter<T = void>() {
  const listeners = new Set<(value: T) => void>();
  return {
    /** The returned function removes the listener. */
    on(listener: (value: T) => void): () => void {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    emit(value: T): void {
      for (const listener of listeners) listener(value);
    },
  };
}

const aborts = new WeakMap<AbortSignal, Emitter>();

/** Any number of these share one listener, since Node warns of a signal with more than ten. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  signal.throwIfAborted();
  const aborted = aborts.get(signal) ?? emitter();
  if (!aborts.has(signal)) signal.addEventListener("abort", () => aborted.emit());
  aborts.set(signal, aborted);
  return aborted.on(listener);
}

/** Looks out for something. The returned function stops it. */
export type Watch<T> = (found: (value: T) => void, fail: (error: unknown) => void) => () => void;

/** Resolves with what `watch` finds, or rejects once the signal aborts. */
export async function waitFor<T>(watch: Watch<T>, signal?: AbortSignal): Promise<T> {
  const stops: (() => void)[] = [];
  try {
    return await new Promise<T>((resolve, reject) => {
      if (signal) stops.push(onAbort(signal, () => reject(signal.reason)));
      stops.push(watch(resolve, reject));
    });
  } finally {
    for (const stop of stops) stop();
  }
}

/** Does not start the work if the signal has aborted, and does not wait for it once it does. */
export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const off = onAbort(signal, () => reject(signal.reason));
    work().then(resolve, reject).finally(off);
  });
}
