// How one reading of the state differs from the one before.
import { isDeepStrictEqual } from "node:util";
import type { Effects, StatePatch } from "../../specs/scenario.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { STATE_KEYS } from "../core/state.ts";

/** pi works these out anew on every read, so they are no change. */
const CLOCKS = { durationMs: 0, idleMs: 0 };

/** The ids by which an event or a listed teammate names a teammate, and those that it works for. */
export function teammateIdsIn(value: unknown): string[] {
  const { correlationId, taskCorrelationId, parentCorrelationId } = Object(value);
  return [correlationId, taskCorrelationId, parentCorrelationId].filter((id) => typeof id === "string");
}

/** By `correlationId`. Nothing, unless they are a list in which each has one of its own. */
export function teammatesIn({ teammates }: StatePatch): Map<string, JsonObject> | undefined {
  if (!Array.isArray(teammates)) return undefined;
  const named = teammates.filter((teammate) => isObject(teammate) && typeof teammate.correlationId === "string");
  const byId = new Map(named.map((teammate) => [teammate.correlationId, teammate]));
  return byId.size === teammates.length ? byId : undefined;
}

/** The state as a scenario can hold it. */
export function stateIn(reply: object): StatePatch {
  const state: JsonObject = Object.fromEntries(STATE_KEYS.map((key) => [key, Object(reply)[key] ?? null]));
  return { ...state, approvalMode: typeof state.approvalMode === "string" ? state.approvalMode : null };
}

/** Teammates change one by one where they can, since each follows a call of its own. */
export function changesBetween(before: StatePatch, now: StatePatch): (Effects & { about?: string[] })[] {
  const teammates = teammateChanges(teammatesIn(before), teammatesIn(now));
  const keys = STATE_KEYS.filter((key) => !(teammates && key === "teammates"));
  const changed = keys.filter((key) => !isDeepStrictEqual(before[key], now[key]));
  return [...(teammates ?? []), ...changed.map((key) => ({ state: { [key]: now[key] } }))];
}

/** Nothing, unless changes to single teammates would leave the list in its new order. */
function teammateChanges(was?: Map<string, JsonObject>, is?: Map<string, JsonObject>) {
  if (!was || !is) return undefined;
  const ids = [...new Set([...was.keys(), ...is.keys()])];
  const left = ids.filter((id) => is.has(id));
  if (!isDeepStrictEqual(left, [...is.keys()])) return undefined;
  return ids
    .filter((id) => !isDeepStrictEqual({ ...was.get(id), ...CLOCKS }, { ...is.get(id), ...CLOCKS }))
    .map((id) => ({ about: teammateIdsIn(is.get(id) ?? was.get(id)), teammates: { [id]: is.get(id) ?? null } }));
}
