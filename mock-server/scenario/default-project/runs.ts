import type { PiRun, PiRunControlArgs, PiRunStatus, PiWorkflow } from "../../../specs/pi/index.ts";
import { defineTool, type Project } from "../define.ts";
import { say } from "../tools.ts";
import { FLOW, listIn, PARAMETERS } from "./shared.ts";

const START_MS = 300;
const WORK_MS = 1200;
const RUNS_KEPT = 100;
const READING = ["status", "list", "show"];
const GLYPHS = { pending: "○", running: "▶", completed: "✓", ready: "○" };

const standing = (status: keyof typeof GLYPHS) => ({ status, glyph: GLYPHS[status] });
const runsOf = ({ peek }: Project) => listIn<PiRun>(Object(peek("workflow")).runs);

export function runOf(id: string, command: string, status: keyof typeof GLYPHS, artifactsCount = 0): PiRun {
  return { id, command, ...standing(status), artifactsCount };
}

export function workflowOf(runs: PiRun[]): PiWorkflow {
  const count = (status: PiRunStatus) => runs.filter((run) => run.status === status).length;
  const [completed, running, pending] = [count("completed"), count("running"), count("pending")];
  const activeRun = runs.find(({ status }) => status === "running");
  return {
    sessionId: "workflow-1",
    sessionLabel: "Offline mode",
    ...standing(running + pending > 0 ? "running" : "ready"),
    lifecycle: running > 0 ? "executing" : pending > 0 ? "runnable" : "idle",
    runs,
    ...(activeRun && { activeRun }),
    todos: [],
    chain: { completed, running, pending, total: runs.length },
    decisionPending: false,
  };
}

function move(project: Project, run: PiRun, from: PiRunStatus | null): void {
  const runs = runsOf(project);
  const index = runs.findIndex(({ id }) => id === run.id);
  project.put({ workflow: workflowOf((index < 0 ? [...runs, run] : runs.with(index, run)).slice(-RUNS_KEPT)) });
  project.pushEvent("run.transition", { runId: run.id, from, to: run.status, command: run.command });
}

const answer = (message: string, more: object) => say(message, { ok: true, action: "exec", message, ...more });

export const runControl = defineTool<PiRunControlArgs>({
  description: 'Starts a run of the command in argv. ["status"] lists the runs.',
  owner: FLOW,
  parameters: PARAMETERS["run-control"],
  handler({ argv }, project) {
    if (argv.length === 0 || READING.includes(argv.at(-1) ?? "")) {
      const runs = runsOf(project);
      const lines = runs.map((run) => `${run.id}: ${run.command} (${run.status})`);
      return answer(lines.join("\n") || "There are no runs.", { runs });
    }
    const [runId, command] = [`run-${project.newId().slice(0, 8)}`, argv.join(" ")];
    move(project, runOf(runId, command, "pending"), null);
    project.background(async (later) => {
      await later.sleep(START_MS);
      move(later, runOf(runId, command, "running"), "pending");
      await later.sleep(WORK_MS);
      move(later, runOf(runId, command, "completed", 1), "running");
    });
    return answer(`Started ${runId}: ${command}`, { runId });
  },
});
