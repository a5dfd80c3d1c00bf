// The life of one teammate, in the state and in events.
import type { PiProgress, PiTask, PiTeammate } from "../../../specs/pi/index.ts";
import type { Project } from "../define.ts";
import { listIn } from "./shared.ts";

const WORK_MS = 1200;
const NO_TOKENS = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

export interface Assignment {
  task: PiTask;
  correlationId: string;
  toolCallId: string;
  /** It reports at the start of each, and they share its time evenly. */
  stages: string[];
}

export const teammatesOf = ({ peek }: Project) => listIn<PiTeammate>(peek("teammates"));

export function editTeammate(project: Project, id: string, edits: Partial<PiTeammate>): void {
  project.put({
    teammates: teammatesOf(project).map((mate) => (mate.correlationId === id ? { ...mate, ...edits } : mate)),
  });
}

/** Resolves to its result. */
export async function work(assignment: Assignment, project: Project, onStage: (text: string) => void = () => {}) {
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
