import type { Stage, Task } from "./suite.ts";

/** Runs a stage's tasks, each as soon as there is room for it. One that is too heavy for the room runs alone. */
export async function overlap({ tasks, atOnce = 1, room }: Stage, run: (task: Task) => Promise<void>): Promise<void> {
  const waiting = [...tasks];
  const running = new Set<Promise<void>>();
  let free = (tasks.length > 0 ? await room?.() : undefined) ?? Number.POSITIVE_INFINITY;
  const fits = ({ weight = 0 }: Task) => running.size === 0 || weight <= free;
  try {
    while (waiting.length > 0 || running.size > 0) {
      const index = running.size < atOnce ? waiting.findIndex(fits) : -1;
      const [next] = index < 0 ? [] : waiting.splice(index, 1);
      if (!next) {
        await Promise.race(running);
        continue;
      }
      free -= next.weight ?? 0;
      const ending: Promise<void> = run(next).then(() => {
        free += next.weight ?? 0;
        running.delete(ending);
      });
      running.add(ending);
    }
  } finally {
    // When one throws, the others still have to clean up.
    await Promise.allSettled(running);
  }
}
