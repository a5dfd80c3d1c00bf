import type { PiPlan, PiPlanUpdateArgs } from "../../../specs/pi/index.ts";
import { isObject } from "../../core/json.ts";
import { defineTool, type Project } from "../define.ts";
import { say } from "../tools.ts";
import { FLOW, PARAMETERS } from "./shared.ts";

type Action = "enter" | "update" | "review" | "confirm" | "exit" | "status";
type Step = (
  plan: PiPlan,
  args: PiPlanUpdateArgs,
  project: Project,
) => { message: string; edits?: Partial<PiPlan>; approved?: boolean; error?: string };

const PLANNING = { mode: "plan", isPlanMode: true } as const;
const ACTING = { mode: "act", isPlanMode: false } as const;

const revisionOf = ({ memory }: Project) => Number(memory.planRevision ?? 0);

export function planOf({ peek }: Project): PiPlan {
  const plan = peek("plan");
  return { ...ACTING, hasPlan: false, text: "", handoffStatus: "none", ...(isObject(plan) && plan) };
}

/** A tool that is not `always` there works only in plan mode. */
export function planTool(action: Action, description: string, step: Step, always = false) {
  const refuse: Step = () => ({
    message: `Error: plan-${action} works only in plan mode. Call plan-enter first.`,
    error: "E_PLAN_MODE_REQUIRED",
    ...(action === "confirm" && { approved: false }),
  });
  return defineTool<PiPlanUpdateArgs>({
    description,
    owner: FLOW,
    parameters: PARAMETERS[`plan-${action}`],
    handler(args, project) {
      const plan = planOf(project);
      const mayRun = always || plan.isPlanMode;
      const { message, edits, ...outcome } = (mayRun ? step : refuse)(plan, args, project);
      if (edits) project.put({ plan: { ...plan, ...edits } });
      const { mode, hasPlan, handoffStatus } = planOf(project);
      const status = hasPlan ? (handoffStatus === "none" ? "draft" : "approved") : "empty";
      const { sessionId } = project.state();
      const [revision, path] = [revisionOf(project), ".workflow/plan.md"];
      return say(message, { action, mode, revision, path, sessionId, status, handoffStatus, ...outcome });
    },
  });
}

const update: Step = (_, { markdown, expectedRevision }, project) => {
  const revision = revisionOf(project);
  const error = `The plan is at revision ${revision}, and not ${expectedRevision}`;
  if ((expectedRevision ?? revision) !== revision) return { message: `Error: ${error}.`, error };
  project.memory.planRevision = revision + 1;
  const edits = { hasPlan: markdown !== "", text: markdown, handoffStatus: "none" } as const;
  return { message: `Plan draft saved at revision ${revision + 1}.`, edits };
};

const confirm: Step = ({ hasPlan }) =>
  hasPlan
    ? { message: "The plan is approved.", edits: { ...ACTING, handoffStatus: "ready" }, approved: true }
    : { message: "There is no draft to approve.", approved: false };

export const leave: Step = () => ({ message: "Plan mode is off.", edits: ACTING });

export const planTools = {
  "plan-enter": planTool("enter", "Enters plan mode.", () => ({ message: "Plan mode is on.", edits: PLANNING }), true),
  "plan-update": planTool("update", "Replaces the draft of the plan.", update),
  "plan-review": planTool("review", "Shows the draft.", (plan) => ({ message: plan.text || "There is no draft." })),
  "plan-confirm": planTool("confirm", "Approves the draft, and leaves plan mode.", confirm),
  "plan-exit": planTool("exit", "Leaves plan mode.", leave, true),
  "plan-status": planTool("status", "Tells how far the plan is.", ({ mode }) => ({ message: `The mode is ${mode}.` })),
};
