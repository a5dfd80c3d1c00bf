import { defineTool, type Project } from "../define.ts";
import { say } from "../tools.ts";
import { FLOW, listIn, object, texts } from "./shared.ts";

interface Run {
  id: string;
  command: string;
  status: string;
  artifactsCount: number;
}

const START_MS = 300;
const WORK_MS = 1200;
const RUNS_KEPT = 100;
const READING = ["status", "list", "show"];

const runsOf = ({ state }: Project) => listIn<Run>(Object(state().workflow).runs);

export function workflowOf(runs: Run[]) {
  const count = (status: string) => runs.filter((run) => run.status === status).length;
  const chain = {
    completed: count("completed"),
    running: count("running"),
    pending: count("pending"),
    total: runs.length,
  };
  const status = chain.running + chain.pending > 0 ? "running" : "idle";
  const session = { sessionId: "workflow-1", sessionLabel: "Offline mode", lifecycle: "active" };
  return { ...session, status, runs, todos: [], chain, decisionPending: false };
}

function move(project: Project, run: Run, from: string | null): void {
  const runs = runsOf(project);
  const index = runs.findIndex(({ id }) => id === run.id);
  project.setState({ workflow: workflowOf((index < 0 ? [...runs, run] : runs.with(index, run)).slice(-RUNS_KEPT)) });
  project.pushEvent("run.transition", { runId: run.id, from, to: run.status, command: run.command });
}

export const runControl = defineTool<{ argv: string[] }>({
  description: 'Starts a run of the command in argv. ["status"] lists the runs.',
  owner: FLOW,
  parameters: object({ argv: texts }, "argv"),
  handler({ argv }, project) {
    if (argv.length === 0 || READING.includes(argv.at(-1) ?? "")) {
      const runs = runsOf(project);
      return say(runs.map((run) => `${run.id}: ${run.command} (${run.status})`).join("\n") || "There are no runs.", {
        runs,
      });
    }
    const run = {
      id: `run-${project.newId().slice(0, 8)}`,
      command: argv.join(" "),
      status: "pending",
      artifactsCount: 0,
    };
    move(project, run, null);
    project.background(async (later) => {
      await later.sleep(START_MS);
      move(later, { ...run, status: "running" }, "pending");
      await later.sleep(WORK_MS);
      move(later, { ...run, status: "completed", artifactsCount: 1 }, "running");
    });
    return say(`Started ${run.id}: ${run.command}`, { runId: run.id });
  },
});
