import type { Clock } from "../../specs/clock.ts";

const systemClock: Clock = {
  now: () => performance.now(),
  after(ms, action) {
    let turn: NodeJS.Immediate | undefined;
    // After a stall of our own, timers run before sockets are read. The extra turn lets a reply that is already here win.
    const timer = setTimeout(() => {
      turn = setImmediate(action);
    }, ms);
    return () => {
      clearTimeout(timer);
      clearImmediate(turn);
    };
  },
};

/** How often the watch for stalls looks at the clock. A look that is late by half of this is a stall. */
const TICK_MS = 20;

export type Stalls = ReturnType<Time["watchStalls"]>;

/** Every way in which the harness reads the time or waits. */
export class Time {
  constructor(readonly clock = systemClock) {}

  now(): number {
    return this.clock.now();
  }

  /** Starts a stopwatch, which the returned function reads. */
  stopwatch(): () => number {
    const start = this.now();
    return () => this.now() - start;
  }

  /** The promise's value, or `undefined` if it takes longer than `ms`. */
  within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const callOff = this.clock.after(Math.max(0, ms), () => resolve(undefined));
      promise.then(resolve, reject).finally(callOff);
    });
  }

  async pause(ms: number, signal?: AbortSignal): Promise<void> {
    let callOff = () => {};
    const over = new Promise<void>((resolve) => {
      callOff = this.clock.after(ms, resolve);
    });
    await unlessAborted(signal, over).finally(callOff);
  }

  /** Runs `action` again and again, until the returned function is called. */
  every(ms: number, action: () => void): () => void {
    const tick = () => {
      callOff = this.clock.after(ms, tick);
      action();
    };
    let callOff = this.clock.after(ms, tick);
    return () => callOff();
  }

  /** Measures for how long the machine keeps the suite waiting. The subject then waits too. */
  watchStalls() {
    let [sinceTick, longest, total] = [this.stopwatch(), 0, 0];
    const current = () => Math.max(0, sinceTick() - 1.5 * TICK_MS);
    const [longestMs, totalMs] = [() => Math.max(longest, current()), () => total + current()];
    const stop = this.every(TICK_MS, () => {
      [longest, total, sinceTick] = [longestMs(), totalMs(), this.stopwatch()];
    });
    return { longestMs, totalMs, stop };
  }
}

/** For processes and browsers, which no other clock can hurry. */
export const REAL_TIME = new Time();

/** The promise's value. It rejects with the signal's reason as soon as that aborts. */
export function unlessAborted<T>(signal: AbortSignal | undefined, promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
