// Where pi's tools behave otherwise than the default project's. It is pi as it was measured: with no model and no user.
import type { PiGoal } from "../../../specs/pi/index.ts";
import type { StatePatch } from "../../../specs/scenario.ts";
import { goal } from "../../scenario/default-project/goal.ts";
import { defaultProject } from "../../scenario/default-project/index.ts";
import { leave, planOf, planTool } from "../../scenario/default-project/plan.ts";
import { PARAMETERS } from "../../scenario/default-project/shared.ts";
import { teammateTool } from "../../scenario/default-project/teammates.ts";
import { todoTool } from "../../scenario/default-project/todo.ts";
import type { ScenarioDefinition, ScriptedTool, ToolContext } from "../../scenario/define.ts";
import { matchesGlob } from "../../scenario/match.ts";
import { piTodoRules } from "./todo-rules.ts";

/** How long a goal stays active after each action. After `update`, the two changes fall into one live event. */
const ACTIVE_MS: Record<string, number> = { create: 80, update: 5 };

function refuseInPlanMode(tool: string, action: unknown, context: ToolContext): void {
  if (action === "list" || action === "get" || !planOf(context).isPlanMode) return;
  const message = `Plan mode is read-only, so ${tool} ${action} is blocked. Approve the plan or leave plan mode first.`;
  context.fail({ code: "permission_denied", message });
}

const todo = todoTool(piTodoRules);

const PI_TOOLS: Record<string, ScriptedTool> = {
  todo: {
    handler(args, context) {
      refuseInPlanMode("todo", args.action, context);
      // pi looks at the mode with every change, which is how the first one comes to announce it.
      const put = (patch: StatePatch) =>
        context.put({ ...patch, approvalMode: context.peek("approvalMode") as string });
      return todo.handler(args, { ...context, put });
    },
  },
  goal: {
    parameters: PARAMETERS.goal,
    async handler(args, context) {
      refuseInPlanMode("goal", args.action, context);
      const before = context.peek("goal") as PiGoal | null;
      if (args.action === "create" && args.objective && before && before.status !== "done")
        return "A goal exists already, so none was created. Update it, or complete it first.";
      const result = await goal.handler(args, context);
      const started = context.peek("goal") as PiGoal | null;
      if (started === before || started?.status !== "active") return result;
      context.background(async ({ sleep, peek, put, now }) => {
        await sleep(ACTIVE_MS[String(args.action)] ?? 0);
        if (peek("goal") === started) put({ goal: { ...started, status: "paused", updatedAt: now() } });
      });
      return result;
    },
  },
  "plan-exit": { handler: planTool("exit", "", leave).handler },
  teammate: { handler: teammateTool(["Reading the task"]).handler },
};

const NOBODY_TO_ASK: ScriptedTool = {
  handler: planTool("confirm", "", () => ({
    message: "Nobody approved the plan, so plan mode stays on.",
    approved: false,
  })).handler,
};

/** Changes only what a scenario has kept of the default project. */
export function projectAsPi(definition: ScenarioDefinition): ScenarioDefinition {
  const tools = { ...definition.tools };
  // A rule that allows the call, or asks about it, stands for the user.
  const hasUser = definition.permissions?.some(({ tool }) => matchesGlob(tool, "plan-confirm"));
  for (const [name, changes] of Object.entries({ ...PI_TOOLS, ...(!hasUser && { "plan-confirm": NOBODY_TO_ASK }) })) {
    const [own, usual] = [Object(tools[name]), Object(defaultProject.tools?.[name])];
    const kept = Object.entries(changes).filter(([field]) => own[field] === usual[field]);
    if (kept.length > 0) tools[name] = { ...own, ...Object.fromEntries(kept) };
  }
  return { ...definition, tools, state: { approvalMode: "bypassPermissions", ...definition.state } };
}
