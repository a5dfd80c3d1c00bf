import type { AdapterEmit, Turn } from "../../../specs/conversation/contract.ts";
import type { ScenarioConversation } from "../../../specs/scenario.ts";
import { LONG_AGO } from "./shared.ts";

function said(seq: number, role: Turn["role"], text: string): AdapterEmit {
  const [id, timestamp] = [`history-${seq}`, new Date(LONG_AGO).toISOString()];
  return {
    kind: "turn",
    turn: { id, role, origin: { kind: "user-input" }, parts: [{ type: "text", text }], timestamp, seq },
  };
}

export const conversation: ScenarioConversation = {
  history: [
    said(1, "user", "Make the notes app work offline."),
    said(2, "assistant", "I have split that into four tasks, and begun with the cache."),
    { kind: "result", result: { subtype: "success", turns: 1 } },
  ],
  replies: [
    {
      steps: [
        { reasoning: "I should look at the write queue before I answer." },
        {
          tool: {
            name: "read",
            input: { path: "src/queue.ts" },
            output: "export const queue: Write[] = [];",
          },
        },
        {
          tool: {
            name: "teammate",
            input: { prompt: "{{text}}" },
            output: "Two callers, both in src/editor.ts.",
            subagent: {
              description: "Find the callers of the queue",
              steps: [
                {
                  tool: {
                    name: "bash",
                    input: { command: "grep -rn queue src" },
                    output: "src/editor.ts:12\nsrc/editor.ts:40",
                  },
                },
                { text: "Two callers, both in src/editor.ts." },
              ],
            },
          },
        },
        { notice: { kind: "session-state", state: "idle" } },
        {
          text: "The queue lives only in memory, so a reload loses it. I would keep it in IndexedDB — shall I go ahead?",
        },
      ],
    },
  ],
};
