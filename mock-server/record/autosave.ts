const SHORTEST_WAIT_MS = 200;
/** Saving a long recording takes a while, so it gets no more than this share of the time. */
const SHARE_OF_TIME = 0.1;

/** Saves soon after each change. `flush` saves at once, and for the last time. */
export function autosave(save: () => void, onError: (error: unknown) => void): { changed(): void; flush(): void } {
  let timer: NodeJS.Timeout | undefined;
  let waitMs = SHORTEST_WAIT_MS;
  let closed = false;

  function saveAndGoOn(): void {
    timer = undefined;
    const startedAt = performance.now();
    try {
      save();
    } catch (error) {
      onError(error);
    }
    waitMs = Math.max(SHORTEST_WAIT_MS, (performance.now() - startedAt) / SHARE_OF_TIME);
  }

  return {
    changed() {
      if (!closed) timer ??= setTimeout(saveAndGoOn, waitMs);
    },
    flush() {
      closed = true;
      clearTimeout(timer);
      save();
    },
  };
}
