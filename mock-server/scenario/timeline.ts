import type { TimelineStep } from "../../specs/scenario.ts";
import type { Chat } from "./conversation/chat.ts";
import type { Operator, PlayedProject } from "./project.ts";
import { fill } from "./template.ts";
import type { Values } from "./values.ts";

export function playTimeline(
  steps: readonly TimelineStep[],
  project: PlayedProject,
  chat: Chat,
  operator: Operator,
  values: Values,
): void {
  async function play(step: TimelineStep): Promise<void> {
    const { everyMs, atMs = everyMs ?? 0, times = everyMs ? undefined : 1, say, faults, disrupt, ...effects } = step;
    const forget = faults || disrupt ? operator.foretell({ atMs, everyMs, times, faults, disrupt }) : undefined;
    try {
      for (let count = 1; count <= (times ?? Infinity); count++) {
        await project.sleep(count === 1 ? atMs : (everyMs ?? 0));
        project.apply(fill(effects, { count, values }));
        operator.disturb(step);
        // Waiting keeps a step that repeats faster than it speaks from piling up.
        if (say) await chat.say(fill(say, { count }));
      }
    } finally {
      forget?.();
    }
  }
  for (const step of steps) project.background(() => play(step));
}
