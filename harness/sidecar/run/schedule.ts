import type { Check } from "../checks/check.ts";

const MAX_CHECKS_AT_ONCE = 10;

/** Runs checks side by side, each as soon as the sidecar has room for its calls. */
export async function overlap(
  checks: readonly Check[],
  room: number,
  run: (check: Check) => Promise<void>,
): Promise<void> {
  const waiting = [...checks];
  const running = new Set<Promise<void>>();
  let free = room;
  while (waiting.length > 0 || running.size > 0) {
    const index = running.size < MAX_CHECKS_AT_ONCE ? waiting.findIndex(({ calls = 0 }) => calls <= free) : -1;
    const [next] = index < 0 ? [] : waiting.splice(index, 1);
    if (!next) {
      await Promise.race(running);
      continue;
    }
    free -= next.calls ?? 0;
    const ending: Promise<void> = run(next).then(() => {
      free += next.calls ?? 0;
      running.delete(ending);
    });
    running.add(ending);
  }
}
