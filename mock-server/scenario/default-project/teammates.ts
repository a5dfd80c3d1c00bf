import type { PiProgress, PiTask, PiTeammate, PiTeammateArgs, PiTeammateSendArgs } from "../../../specs/pi/index.ts";
import { defineTool, type Project } from "../define.ts";
import { say } from "../tools.ts";
import { listIn, PARAMETERS } from "./shared.ts";

const OWNER = "pi-maestro-teammate";
const MOST_TASKS = 50;
const WORK_MS = 1200;
const NO_TOKENS = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

interface Assignment {
  task: PiTask;
  correlationId: string;
  toolCallId: string;
  /** It reports at the start of each, and they share its time evenly. */
  stages: string[];
}

const teammatesOf = ({ peek }: Project) => listIn<PiTeammate>(peek("teammates"));

function editTeammate(project: Project, id: string, edits: Partial<PiTeammate>): void {
  project.put({
    teammates: teammatesOf(project).map((mate) => (mate.correlationId === id ? { ...mate, ...edits } : mate)),
  });
}

/** The life of one teammate, in the state and in events. Resolves to its result. */
async function work(assignment: Assignment, project: Project, onStage: (text: string) => void = () => {}) {
  const { task, correlationId, toolCallId: id, stages } = assignment;
  const { agent = "general", name, model: requestedModel = "mock" } = task;
  const who = { agent, ...(name && { name }), correlationId };
  const start = project.now();
  const [startedAt, status] = [new Date(start).toISOString(), "running"] as const;
  const elapsed = () => project.now() - start;
  const isListed = () => teammatesOf(project).some((mate) => mate.correlationId === correlationId);

  /** pi gives some fields only in the list, and not beside it. */
  function report(news: Pick<PiProgress, "status" | "lastMessage">, listed: Partial<PiProgress>): void {
    const counts = { taskIndex: 0, dependencies: [], recentTools: [], toolCount: 0, tokens: 0 };
    const entry = { agent, correlationId, ...counts, lastActivityAt: project.now(), ...news };
    const progress = [{ ...entry, ...NO_TOKENS, startedAt, durationMs: elapsed(), requestedModel, ...listed }];
    project.pushEvent("teammate.progress", { ...entry, taskCorrelationId: correlationId, progress });
  }

  const listing = { durationMs: 0, idleMs: 0, inboxSize: 0, hasStdin: true, depth: 0, treePrefix: "", requestedModel };
  project.put({ teammates: [...teammatesOf(project), { ...who, status, phase: "prompting", startedAt, ...listing }] });
  const opening = { status, activity: status, phase: "starting", startedAt: start, lastActivityAt: start };
  project.pushEvent("teammate.started", { id, ...who, ...opening });
  const result = { ...who, originCwd: task.cwd ?? ".", output: `Done: ${task.prompt}` };
  try {
    for (const [index, stage] of stages.entries()) {
      if (index > 0) editTeammate(project, correlationId, { durationMs: elapsed() });
      report({ status, ...(index > 0 && { lastMessage: stage }) }, { phase: index > 0 ? "prompting" : "starting" });
      onStage(`${agent}: ${stage}`);
      await project.sleep(WORK_MS / stages.length);
    }
    return { ...result, exitCode: 0 };
  } finally {
    // After a cancel the teammate leaves too. After a reset it has gone already.
    if (isListed()) {
      const cancelled = project.signal.aborted;
      const [output, completedAt] = [cancelled ? "Stopped" : result.output, new Date(project.now()).toISOString()];
      project.put({ teammates: teammatesOf(project).filter((mate) => mate.correlationId !== correlationId) });
      report(
        { status: cancelled ? "terminated" : "completed", lastMessage: output },
        { phase: "prompting", completedAt },
      );
      const ending = { exitCode: cancelled ? 1 : 0, durationMs: elapsed(), wakeable: false, cancelled };
      project.pushEvent("teammate.complete", {
        id,
        agent,
        correlationId,
        ...ending,
        structuredResults: [{ ...result, output }],
      });
    }
  }
}

export function teammateTool(stages: string[]) {
  return defineTool<PiTeammateArgs>({
    description: "Gives each task to a teammate, and waits for them unless they work in the background.",
    owner: OWNER,
    parameters: PARAMETERS.teammate,
    async handler({ tasks, agent, model, cwd, background }, context) {
      const mode = tasks.length === 1 ? "single" : "parallel";
      if (tasks.length > MOST_TASKS)
        return say(`Error: The mock takes at most ${MOST_TASKS} tasks at once.`, { mode, results: [] });
      const { toolCallId, newId, progress } = context;
      const assignments = tasks.map((task) => ({
        task: { agent, model, cwd, ...task },
        correlationId: newId(),
        toolCallId,
        stages,
      }));
      if (background) {
        for (const assignment of assignments) context.background(async (later) => void (await work(assignment, later)));
        const ids = assignments.map(({ correlationId }) => correlationId);
        return say(`Working in the background: ${ids.join(", ")}`, { mode, results: [] });
      }
      const results = await Promise.all(
        assignments.map((assignment) => work(assignment, context, (text) => progress(say(text)))),
      );
      return say(results.map(({ output }) => output).join("\n"), { mode, results });
    },
  });
}

const send = defineTool<PiTeammateSendArgs>({
  description: "Sends a message to a teammate, by its name, its agent or its correlation id.",
  owner: OWNER,
  parameters: PARAMETERS["teammate-send"],
  handler({ to }, project) {
    const mate = teammatesOf(project).find(({ name, agent, correlationId }) =>
      [name, agent, correlationId].includes(to),
    );
    if (!mate) return say(`Error: No teammate answers to ${to}.`, { delivered: false });
    editTeammate(project, mate.correlationId, { inboxSize: (mate.inboxSize ?? 0) + 1 });
    return say(`Delivered to ${to}.`, { delivered: true });
  },
});

const list = defineTool({
  description: "Lists the teammates at work.",
  owner: OWNER,
  mutating: false,
  parameters: PARAMETERS["teammate-list"],
  handler(_, project) {
    const agents = teammatesOf(project);
    const lines = agents.map((mate) =>
      mate.agent && mate.status ? `${mate.name ?? mate.agent} (${mate.status})` : JSON.stringify(mate),
    );
    return say(lines.join("\n") || "No teammate is at work.", { agents });
  },
});

export const teammateTools = {
  teammate: teammateTool(["Reading the task", "Writing up"]),
  "teammate-send": send,
  "teammate-list": list,
};
