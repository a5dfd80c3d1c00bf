import { isObject } from "../../core/json.ts";
import { defineTool } from "../define.ts";
import { FLOW, object, oneOf, text } from "./shared.ts";

export function newGoal(id: string, objective: string, now: number) {
  const counters = { iteration: 0, tokensUsed: 0, timeUsedSeconds: 0, baselineTokens: 0 };
  return { id, text: objective, status: "active", startedAt: now, updatedAt: now, ...counters };
}

export const goal = defineTool<{ action: string; objective?: string; summary?: string; tokenBudget?: number }>({
  description: "Sets, changes or completes the session's goal.",
  owner: FLOW,
  parameters: object(
    {
      action: oneOf("get", "create", "update", "complete"),
      objective: text,
      summary: text,
      tokenBudget: { type: ["number", "string"] },
    },
    "action",
  ),
  handler({ action, objective = "", summary, tokenBudget }, { state, setState, now, newId }) {
    if (objective === "" && (action === "create" || action === "update"))
      return `To ${action} a goal, give an objective.`;
    if (action === "create") {
      const created = { ...newGoal(newId(), objective, now()), tokenBudget };
      setState({ goal: created });
      return `Goal started (id: ${created.id}): ${objective}`;
    }
    const current = state().goal;
    if (!isObject(current)) return "There is no goal.";
    if (action === "get") return `Goal (${current.status ?? "active"}): ${current.text}`;
    const edits = action === "update" ? { text: objective, status: "active" } : { status: "done" };
    setState({ goal: { ...current, ...edits, updatedAt: now() } });
    return action === "update" ? `Goal updated: ${objective}` : `Goal completed: ${summary ?? current.text}`;
  },
});
