/** What may still go on without the clock. Until it has ended, time stands still. */
const AT_WORK = /^(Immediate|FSReq|CloseReq)/;

/** A clock that jumps to its next timer whenever nothing else is left to do. */
export class VirtualClock {
  #now = Date.UTC(2026, 0, 1);
  /** The next to fall due is the last. */
  #timers = [];

  now = () => this.#now;

  after = (ms, action) => {
    const timer = { at: this.#now + Math.max(ms, 0.01), action };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => {
      const index = timer.action ? this.#timers.indexOf(timer) : -1;
      if (index >= 0) this.#timers.splice(index, 1);
    };
  };

  /** Time passes, and nothing runs. */
  stall(ms) {
    this.#now += ms;
  }

  /** Keeps time going until the promise has settled. */
  async run(promise) {
    let isOver = false;
    const ending = Promise.allSettled([promise]).then(() => {
      isOver = true;
    });
    while (!isOver) {
      await new Promise(setImmediate);
      const timer =
        !isOver && !process.getActiveResourcesInfo().some((kind) => AT_WORK.test(kind)) && this.#timers.pop();
      if (!timer) continue;
      const { at, action } = timer;
      [this.#now, timer.action] = [Math.max(this.#now, at), undefined];
      action();
    }
    await ending;
    return promise;
  }
}
