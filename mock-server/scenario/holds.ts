// The points at which a call or a reply waits until a test lets it go.
import type { Hold } from "../../specs/control.ts";
import type { HoldPoint } from "../../specs/scenario.ts";
import { isObject } from "../core/json.ts";
import type { Prompts } from "./prompts.ts";

/** With any other field, it is a report of progress. */
export const isHoldPoint = (item: unknown): item is HoldPoint =>
  isObject(item) && typeof item.hold === "string" && Object.keys(item).length === 1;

export type Holds = ReturnType<typeof createHolds>;

export function createHolds(waiting: Prompts<Hold, void>) {
  /** For each name that has come up, how many releases came before anything waited for them. */
  const early = new Map<string, number>();
  const waitingAt = (name: string) => waiting.pending().filter((hold) => hold.name === name);
  return {
    pending: waiting.pending,
    waitingAt,
    namesMet: () => [...early.keys()],
    /** Rejects once the signal aborts. */
    async wait(name: string, signal: AbortSignal): Promise<void> {
      const releases = early.get(name) ?? 0;
      early.set(name, Math.max(releases - 1, 0));
      if (releases === 0) await waiting.open({ name }, signal).reply;
    },
    /** A release may overtake the request that it is for, so one that finds nothing waiting is kept. */
    release(name: string): void {
      const held = waitingAt(name);
      if (held.length === 0) early.set(name, (early.get(name) ?? 0) + 1);
      for (const { id } of held) waiting.settle(id);
    },
    reset: () => early.clear(),
  };
}

/** The fields that lead to a hold. The others hold a user's data, in which `hold` means nothing. */
const ON_THE_WAY = ["cases", "sequence", "conversation", "replies", "timeline", "say", "steps", "tool", "subagent"];
const WITH_POINTS = ["progress", "text", "reasoning"];

/** The names that a scenario writes out, which leaves out those of its functions. */
export function holdsIn(part: unknown): string[] {
  if (Array.isArray(part)) return part.flatMap(holdsIn);
  if (!isObject(part)) return [];
  const points = WITH_POINTS.flatMap((field) => part[field]).filter(isHoldPoint);
  const inner = [...Object.values(part.tools ?? {}), ...ON_THE_WAY.map((field) => part[field])];
  return [...points.map(({ hold }) => hold), ...(typeof part.hold === "string" ? [part.hold] : []), ...holdsIn(inner)];
}
