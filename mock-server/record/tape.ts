// What the recorder saw, before any of it is made sense of. Times are in milliseconds from the start.
import type { Envelope, ToolView } from "../../specs/protocol/wire.ts";
import type { ScenarioEvent, StatePatch } from "../../specs/scenario.ts";
import { isObject, type JsonObject } from "../core/json.ts";

export interface Answer {
  status: number;
  envelope: Envelope;
}

/** An event that names its call: `tool.progress` or `tool.invoked`. */
export interface CallEvent {
  at: number;
  ends: boolean;
  name: unknown;
  toolCallId: unknown;
  invokeId: unknown;
  partial: unknown;
}

export interface TapedCall {
  name: string;
  args: JsonObject;
  /** As the request gave it. */
  invokeId: unknown;
  startedAt: number;
  /** Absent while the call runs. */
  endedAt?: number;
  /** Absent if the caller or the sidecar left first. */
  answer?: Answer;
}

/** Any other event, or a change of state. */
export type Effect = { at: number } & ({ event: ScenarioEvent } | { state: StatePatch });

export interface Tape {
  tools: Map<string, ToolView>;
  initialState: StatePatch;
  calls: TapedCall[];
  callEvents: CallEvent[];
  effects: Effect[];
}

const MAX_DEPTH = 100;

/** Cuts off what is nested so deeply that saving it would overflow the stack, and lose the whole recording. */
export function pruned<T>(value: T): T {
  const prune = (item: unknown, depth: number): unknown => {
    if (!isObject(item) && !Array.isArray(item)) return item;
    if (depth > MAX_DEPTH) return "[nested too deeply]";
    if (Array.isArray(item)) return item.map((child) => prune(child, depth + 1));
    return Object.fromEntries(Object.entries(item).map(([key, child]) => [key, prune(child, depth + 1)]));
  };
  return prune(value, 1) as T;
}
