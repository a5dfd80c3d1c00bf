const TICK_MS = 20;

/** Watches how late our own timers are. On a machine that keeps us waiting, the subject waits too. */
export function watchStalls(): { longestMs(): number; stop(): void } {
  let [last, longest] = [performance.now(), 0];
  const longestMs = () => Math.max(longest, performance.now() - last - TICK_MS);
  const timer = setInterval(() => {
    longest = longestMs();
    last = performance.now();
  }, TICK_MS).unref();
  return { longestMs, stop: () => clearInterval(timer) };
}
