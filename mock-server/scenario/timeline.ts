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
  for (const {
    everyMs,
    atMs = everyMs ?? 0,
    times = everyMs ? Infinity : 1,
    say,
    faults,
    disrupt,
    ...effects
  } of steps) {
    project.background(async () => {
      for (let count = 1; count <= times; count++) {
        await project.sleep(count === 1 ? atMs : (everyMs ?? 0));
        project.apply(fill(effects, { count, values }));
        if (faults) operator.setFaults(faults);
        if (disrupt) operator.disrupt(disrupt);
        // Waiting keeps a step that repeats faster than it speaks from piling up.
        if (say) await chat.say(fill(say, { count }));
      }
    });
  }
}
