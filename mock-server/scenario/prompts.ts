import { waitFor } from "../core/async.ts";
import { Refusal } from "../core/refusal.ts";

interface Stamp {
  id: string;
  at: number;
}

export type Prompts<Prompt extends Stamp, Reply> = ReturnType<typeof createPrompts<Prompt, Reply>>;

/** Things that wait for a person or a test: approvals, questions or holds. */
export function createPrompts<Prompt extends Stamp, Reply>(noun: string, stamp: () => Stamp, changed: () => void) {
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
