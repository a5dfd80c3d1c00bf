const SHORTEST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 2000;
/** Saving a long recording takes a while, so the wait for the next save is this many times as long. */
const WAIT_PER_SAVE = 4;

/** Saves at once, and soon after each change. `flush` saves for the last time. */
export function autosave(save: () => Promise<void>, onError: (error: unknown) => void) {
  let timer: NodeJS.Timeout | undefined;
  let saving: Promise<void> | undefined;
  let waitMs = SHORTEST_WAIT_MS;
  let unsaved = false;
  let closed = false;

  function changed(): void {
    unsaved = true;
    if (!closed && !saving) timer ??= setTimeout(saveNow, waitMs);
  }

  function saveNow(): void {
    const startedAt = performance.now();
    [timer, unsaved] = [undefined, false];
    saving = save()
      .catch(onError)
      .then(() => {
        saving = undefined;
        waitMs = Math.min(Math.max(SHORTEST_WAIT_MS, (performance.now() - startedAt) * WAIT_PER_SAVE), LONGEST_WAIT_MS);
        if (unsaved) changed();
      });
  }

  saveNow();
  return {
    changed,
    async flush(): Promise<void> {
      closed = true;
      clearTimeout(timer);
      await saving;
      await save();
    },
  };
}
