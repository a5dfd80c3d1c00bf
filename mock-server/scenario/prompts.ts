import { waitFor } from "../core/async.ts";
import { Refusal } from "../core/refusal.ts";

interface Stamp {
  id: string;
  at: number;
}

/** Things that wait for a person: approvals, or questions. */
export interface Prompts<Prompt extends Stamp, Reply> {
  /** The prompt is withdrawn, and `reply` rejects, once the signal aborts. */
  open(fields: Omit<Prompt, keyof Stamp>, signal: AbortSignal): { prompt: Prompt; reply: Promise<Reply> };
  /** Oldest first. */
  pending(): Prompt[];
  find(id: string): Prompt;
  settle(id: string, reply: Reply): void;
}

export function createPrompts<Prompt extends Stamp, Reply>(
  noun: string,
  stamp: () => Stamp,
  changed: () => void,
): Prompts<Prompt, Reply> {
  const waiting = new Map<string, { prompt: Prompt; settle(reply: Reply): void }>();
  function entry(id: string) {
    const found = waiting.get(id);
    if (!found) throw new Refusal("not_found", `No ${noun} with that id is waiting`);
    return found;
  }
  return {
    open(fields, signal) {
      signal.throwIfAborted();
      const prompt = { ...stamp(), ...fields } as Prompt;
      const reply = waitFor<Reply>((settle) => {
        waiting.set(prompt.id, { prompt, settle });
        changed();
        return () => waiting.delete(prompt.id) && changed();
      }, signal);
      return { prompt, reply };
    },
    pending: () => [...waiting.values()].map(({ prompt }) => prompt),
    find: (id) => entry(id).prompt,
    settle(id, reply) {
      entry(id).settle(reply);
      waiting.delete(id);
      changed();
    },
  };
}
