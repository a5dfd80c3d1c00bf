import { SUBSYSTEMS, type Subsystem } from "../../specs/protocol/constants.ts";
import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import type { StatePatch } from "../../specs/scenario.ts";
import type { JsonObject } from "./json.ts";
import { Refusal } from "./refusal.ts";

export type StateKey = Subsystem | "approvalMode";

export const STATE_KEYS: readonly StateKey[] = [...SUBSYSTEMS, "approvalMode"];

export const EMPTY_STATE: Readonly<Required<StatePatch>> = {
  workflow: null,
  todos: [],
  goal: null,
  plan: { mode: "act", isPlanMode: false, hasPlan: false, text: "", handoffStatus: "none" },
  teammates: [],
  swarm: null,
  approvalMode: "default",
};

export function subsystemNamed(name: string): Subsystem {
  const subsystem = SUBSYSTEMS.find((known) => known === name);
  if (!subsystem) throw new Refusal("unknown_subsystem", `The subsystems are ${SUBSYSTEMS.join(", ")}`);
  return subsystem;
}

/** Values are shared and never copied, since they can be large. So nobody edits one: a change is a new value. */
export function createState(sessionId: string) {
  const values: Record<StateKey, unknown> = { ...EMPTY_STATE };
  const state = {
    get: (key: StateKey) => values[key],
    /** Sends no event. */
    set(key: StateKey, value: unknown): void {
      values[key] = value ?? null;
    },
    snapshot: () =>
      ({ ...Object.fromEntries(STATE_KEYS.map((key) => [key, state.get(key)])), sessionId }) as GuiStateSnapshot,
    subsystem(name: string): JsonObject {
      return { [name]: state.get(subsystemNamed(name)) };
    },
  };
  return state;
}
