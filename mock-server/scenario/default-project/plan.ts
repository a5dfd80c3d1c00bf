import { isObject } from "../../core/json.ts";
import { defineTool, type Project } from "../define.ts";
import { say } from "../tools.ts";
import { FLOW, object, text } from "./shared.ts";

interface Plan {
  mode: string;
  isPlanMode: boolean;
  hasPlan: boolean;
  text: string;
  handoffStatus: string;
}

interface Args {
  markdown?: string;
  expectedRevision?: number;
}

const PLANNING = { mode: "plan", isPlanMode: true };
const ACTING = { mode: "act", isPlanMode: false };

const revisionOf = ({ memory }: Project) => Number(memory.planRevision ?? 0);

function planOf({ state }: Project): Plan {
  const { plan } = state();
  return { ...ACTING, hasPlan: false, text: "", handoffStatus: "none", ...(isObject(plan) && plan) };
}

type Step = (
  plan: Plan,
  args: Args,
  project: Project,
) => { message: string; edits?: Partial<Plan>; approved?: boolean };

function planTool(action: string, description: string, step: Step, parameters = object({})) {
  return defineTool<Args>({
    description,
    owner: FLOW,
    parameters,
    handler(args, project) {
      const { message, edits, approved } = step(planOf(project), args, project);
      if (edits) project.setState({ plan: { ...planOf(project), ...edits } });
      const { mode, hasPlan, handoffStatus } = planOf(project);
      const status = hasPlan ? (handoffStatus === "none" ? "draft" : "approved") : "empty";
      const { sessionId } = project.state();
      const [revision, path] = [revisionOf(project), ".workflow/plan.md"];
      return say(message, { action, mode, revision, path, sessionId, status, handoffStatus, approved });
    },
  });
}

const update: Step = (plan, { markdown = "", expectedRevision }, project) => {
  const revision = revisionOf(project);
  if (!plan.isPlanMode) return { message: "Error: Plan mode is not active. Call plan-enter first." };
  if ((expectedRevision ?? revision) !== revision) return { message: `Error: The plan is at revision ${revision}.` };
  project.memory.planRevision = revision + 1;
  const edits = { hasPlan: markdown !== "", text: markdown, handoffStatus: "none" };
  return { message: `Plan draft saved at revision ${revision + 1}.`, edits };
};

const confirm: Step = ({ isPlanMode, hasPlan }) =>
  isPlanMode && hasPlan
    ? { message: "The plan is approved.", edits: { ...ACTING, handoffStatus: "ready" }, approved: true }
    : { message: "There is no draft to approve.", approved: false };

export const planTools = {
  "plan-enter": planTool("enter", "Enters plan mode.", () => ({ message: "Plan mode is on.", edits: PLANNING })),
  "plan-update": planTool(
    "update",
    "Replaces the draft of the plan.",
    update,
    object({ markdown: text, expectedRevision: { type: "integer" } }, "markdown"),
  ),
  "plan-review": planTool("review", "Shows the draft.", (plan) => ({ message: plan.text || "There is no draft." })),
  "plan-confirm": planTool("confirm", "Approves the draft, and leaves plan mode.", confirm),
  "plan-exit": planTool("exit", "Leaves plan mode.", () => ({ message: "Plan mode is off.", edits: ACTING })),
  "plan-status": planTool("status", "Tells the mode.", ({ mode }) => ({ message: `The mode is ${mode}.` })),
};
