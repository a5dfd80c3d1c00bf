import { SUBSYSTEMS, type Subsystem } from "../../specs/protocol/constants.ts";
import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import type { StatePatch } from "../../specs/scenario.ts";
import { type JsonObject, jsonCopy } from "../json.ts";
import { Refusal } from "../refusal.ts";
import type { Context } from "./index.ts";

export type StateKey = Subsystem | "approvalMode";

export interface StateParts {
  state: {
    get(key: StateKey): unknown;
    /** Sends no event. */
    set(key: StateKey, value: unknown): void;
    /** Whether setting this value deserves an event. */
    isNews(key: StateKey, value: unknown): boolean;
    /** The result of `GET /state`. */
    snapshot(): GuiStateSnapshot;
    /** The result of `GET /state/:sub`. */
    subsystem(name: string): JsonObject;
  };
}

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

export function stateParts(context: Context): StateParts {
  const values = jsonCopy<Record<StateKey, unknown>>(EMPTY_STATE);
  return {
    state: {
      get: (key) => values[key],
      set(key, value) {
        values[key] = jsonCopy(value);
      },
      isNews: () => true,
      snapshot() {
        const entries = STATE_KEYS.map((key) => [key, context.state.get(key)]);
        return { ...Object.fromEntries(entries), sessionId: context.settings.sessionId };
      },
      subsystem(name) {
        const subsystem = SUBSYSTEMS.find((known) => known === name);
        if (!subsystem) throw new Refusal("unknown_subsystem", `The subsystems are ${SUBSYSTEMS.join(", ")}`);
        return { [subsystem]: context.state.get(subsystem) };
      },
    },
  };
}
