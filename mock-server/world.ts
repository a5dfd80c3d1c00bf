import { EventEmitter } from "node:events";
import type { Answer, Approval, Decision, PendingQuestion } from "../specs/control.ts";
import type { Disruption, Faults } from "../specs/scenario.ts";
import type { Clock, ManualClock } from "./clock.ts";
import { createJournal, type Journal } from "./control/journal.ts";
import { createPrompts, type Prompts } from "./control/prompts.ts";
import { jsonCopy } from "./json.ts";

/** What a mock keeps across restarts of its sidecar. */
export interface World {
  clock: Clock | ManualClock;
  newId(): string;
  journal: Journal;
  approvals: Prompts<Approval, Decision>;
  questions: Prompts<PendingQuestion, Answer[]>;
  readonly faults: Faults;
  setFaults(faults: Faults): void;
  /** `status` follows any change that `MockStatus` shows, and `faults` a change of those. `disrupt` is a request. */
  signals: EventEmitter<{ status: []; faults: []; reloaded: []; restarted: []; disrupt: [Disruption] }>;
  /** Reports a failure that no reply can carry. */
  warn(message: string): void;
}

export function createWorld(base: Pick<World, "clock" | "newId" | "warn">): World {
  const signals: World["signals"] = new EventEmitter();
  signals.setMaxListeners(0);
  const changed = () => signals.emit("status");
  const stamp = () => ({ id: base.newId(), at: base.clock.now() });
  const world = {
    ...base,
    signals,
    journal: createJournal(base.clock),
    approvals: createPrompts<Approval, Decision>("approval", stamp, changed),
    questions: createPrompts<PendingQuestion, Answer[]>("question", stamp, changed),
    faults: {},
    setFaults(faults: Faults) {
      world.faults = jsonCopy(faults);
      signals.emit("faults");
      changed();
    },
  };
  return world;
}
