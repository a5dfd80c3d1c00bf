// What waits for the person or test that runs the mock: approvals, questions, holds and steps yet to come.
import type { Answer, Approval, Decision, FaultStep, Hold, PendingQuestion } from "../../specs/control.ts";
import type { HoldPoint } from "../../specs/scenario.ts";
import { waitFor } from "../core/async.ts";
import { isObject } from "../core/json.ts";
import { Refusal } from "../core/refusal.ts";

interface Stamp {
  id: string;
  at: number;
}

/** How a scenario reaches the person or test that runs the mock. */
export interface Operator extends ReturnType<typeof createWaiting> {
  disturb(step: FaultStep): void;
  /** Reports a failure that no reply can carry. */
  warn(message: string): void;
}

/** All that the status lists as waiting. `changed` is told whenever something comes or goes. */
export function createWaiting(stamp: () => Stamp, changed: () => void) {
  const faultSteps = new Set<FaultStep>();
  return {
    approvals: createPrompts<Approval, Decision>("approval", stamp, changed),
    questions: createPrompts<PendingQuestion, Answer[]>("question", stamp, changed),
    holds: createHolds(stamp, changed),
    faultSteps,
    /** Lists a step among those, until the returned function is called. */
    foretell(step: FaultStep): () => void {
      faultSteps.add(step);
      return () => faultSteps.delete(step) && changed();
    },
  };
}

/** Things that wait for a person or a test: approvals, questions or holds. */
function createPrompts<Prompt extends Stamp, Reply>(noun: string, stamp: () => Stamp, changed: () => void) {
  const waiting = new Map<string, { prompt: Prompt; settle(reply: Reply): void }>();
  function entry(id: string) {
    const found = waiting.get(id);
    if (!found) throw new Refusal("not_found", `No ${noun} with that id is waiting`);
    return found;
  }
  return {
    /** The prompt is withdrawn, and `reply` rejects, once the signal aborts. */
    open(fields: Omit<Prompt, keyof Stamp>, signal: AbortSignal) {
      signal.throwIfAborted();
      const prompt = { ...stamp(), ...fields } as Prompt;
      const reply = waitFor<Reply>((settle) => {
        waiting.set(prompt.id, { prompt, settle });
        changed();
        return () => waiting.delete(prompt.id) && changed();
      }, signal);
      return { prompt, reply };
    },
    /** Oldest first. */
    pending: () => [...waiting.values()].map(({ prompt }) => prompt),
    find: (id: string) => entry(id).prompt,
    settle(id: string, reply: Reply): void {
      entry(id).settle(reply);
      waiting.delete(id);
      changed();
    },
  };
}

/** The points at which a call or a reply waits until a test lets it go. */
function createHolds(stamp: () => Stamp, changed: () => void) {
  const waiting = createPrompts<Hold, void>("hold", stamp, changed);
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

/** With any other field, it is a report of progress. */
export const isHoldPoint = (item: unknown): item is HoldPoint =>
  isObject(item) && typeof item.hold === "string" && Object.keys(item).length === 1;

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
