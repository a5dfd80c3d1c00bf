import type { PiGoal, PiGoalArgs } from "../../../specs/pi/index.ts";
import { isObject } from "../../core/json.ts";
import { defineTool } from "../define.ts";
import { FLOW, PARAMETERS } from "./shared.ts";

const BUDGET = /^(\d+(?:\.\d+)?) *([km]?)$/i;
const UNITS: Record<string, number> = { k: 1e3, m: 1e6 };
/** pi sets these to zero when a goal is resumed. */
const RESUMED = {
  status: "active",
  verificationFailures: 0,
  infraErrorStreak: 0,
  lowProgressCount: 0,
  prevTokensUsed: 0,
};

export function newGoal(id: string, objective: string, now: number): PiGoal {
  const counters = { iteration: 0, tokensUsed: 0, timeUsedSeconds: 0, baselineTokens: 0 };
  return { id, text: objective, status: "active", startedAt: now, updatedAt: now, ...counters };
}

/** `10k` is 10,000. What is no budget gives NaN. */
function tokensIn(budget: string | number): number {
  const [, amount, unit = ""] = BUDGET.exec(String(budget).trim()) ?? [];
  return Math.round(Number(amount) * (UNITS[unit.toLowerCase()] ?? 1));
}

const { properties } = PARAMETERS.goal;

export const goal = defineTool<PiGoalArgs>({
  description: "Sets, changes or completes the session's goal.",
  owner: FLOW,
  // pi takes a number too, by turning it into a string.
  parameters: {
    ...PARAMETERS.goal,
    properties: { ...properties, tokenBudget: { ...properties.tokenBudget, type: ["string", "number"] } },
  },
  handler({ action, objective = "", summary, tokenBudget: budget, acceptance }, { peek, put, now, newId }) {
    if (objective === "" && (action === "create" || action === "update"))
      return `To ${action} a goal, give an objective.`;
    const tokenBudget = budget === undefined ? undefined : tokensIn(budget);
    if (budget !== undefined && !Number.isFinite(tokenBudget))
      return "Error: A token budget is a number, such as 5000 or 10k.";
    const limits = { ...(budget !== undefined && { tokenBudget }), ...(acceptance && { acceptance }) };
    if (action === "create") {
      const created = { ...newGoal(newId(), objective, now()), ...limits };
      put({ goal: created });
      return `Goal started (id: ${created.id}): ${objective}`;
    }
    const current = peek("goal");
    if (!isObject(current)) return "There is no goal.";
    const text = current.text ?? JSON.stringify(current);
    if (action === "get") return `Goal (${current.status ?? "active"}): ${text}`;
    const { pauseReason: _, ...unpaused } = current;
    const edits = action === "update" ? { text: objective, ...RESUMED, ...limits } : { status: "done" };
    put({ goal: { ...unpaused, ...edits, updatedAt: now() } });
    return action === "update" ? `Goal updated: ${objective}` : `Goal completed: ${summary ?? text}`;
  },
});
