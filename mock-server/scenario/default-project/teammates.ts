import { defineTool, type Project } from "../define.ts";
import { say } from "../tools.ts";
import { listIn, object, text } from "./shared.ts";

interface Task {
  prompt: string;
  agent?: string;
  name?: string;
}

type Teammate = ReturnType<typeof newTeammate>;

const OWNER = "pi-maestro-teammate";
const STAGES = ["Reading the task", "Working on it", "Writing up"];
const STAGE_MS = 400;

const teammatesOf = ({ state }: Project) => listIn<Teammate>(state().teammates);

function newTeammate({ agent = "general", name }: Task, { newId, now }: Project) {
  const counters = { durationMs: 0, idleMs: 0, inboxSize: 0, depth: 0 };
  return { agent, name, correlationId: newId(), status: "running", startedAt: now(), ...counters };
}

function edit(project: Project, id: string, edits: Partial<Teammate>): void {
  const teammates = teammatesOf(project).map((mate) => (mate.correlationId === id ? { ...mate, ...edits } : mate));
  project.setState({ teammates });
}

async function work(mate: Teammate, project: Project, report: (progress: string) => void) {
  const { correlationId, agent, status, startedAt } = mate;
  project.setState({ teammates: [...teammatesOf(project), mate] });
  project.pushEvent("teammate.started", { correlationId, agent, status, startedAt });
  try {
    for (const progress of STAGES) {
      await project.sleep(STAGE_MS);
      edit(project, correlationId, { durationMs: project.now() - startedAt });
      project.pushEvent("teammate.progress", { correlationId, agent, status, progress });
      report(progress);
    }
  } finally {
    // After a cancel the teammate leaves too. After a reset it has gone already.
    if (teammatesOf(project).some((other) => other.correlationId === correlationId)) {
      project.setState({ teammates: teammatesOf(project).filter((other) => other.correlationId !== correlationId) });
      const [exitCode, durationMs] = [project.signal.aborted ? 1 : 0, project.now() - startedAt];
      project.pushEvent("teammate.complete", { correlationId, agent, exitCode, durationMs });
    }
  }
}

const teammate = defineTool<{ tasks: Task[]; agent?: string; background?: boolean }>({
  description: "Gives each task to a teammate, and waits for them unless they work in the background.",
  owner: OWNER,
  parameters: object(
    {
      tasks: { type: "array", maxItems: 50, items: object({ prompt: text, agent: text, name: text }, "prompt") },
      agent: text,
      background: { type: "boolean" },
    },
    "tasks",
  ),
  async handler({ tasks, agent, background }, context) {
    const agents = tasks.map((task) => newTeammate({ agent, ...task }, context));
    if (background) {
      for (const mate of agents) context.background((later) => work(mate, later, () => {}));
      return say(`Working in the background: ${agents.map((mate) => mate.correlationId).join(", ")}`, { agents });
    }
    await Promise.all(
      agents.map((mate) => work(mate, context, (stage) => context.progress(say(`${mate.agent}: ${stage}`)))),
    );
    const results = agents.map(({ agent, correlationId }) => ({ agent, correlationId, exitCode: 0 }));
    return say(tasks.map(({ prompt }) => `Done: ${prompt}`).join("\n"), { results });
  },
});

const send = defineTool<{ to: string }>({
  description: "Sends a message to a teammate, by its name, its agent or its correlation id.",
  owner: OWNER,
  parameters: object({ to: text, message: text, mode: text }, "to"),
  handler({ to }, project) {
    const mate = teammatesOf(project).find(({ name, agent, correlationId }) =>
      [name, agent, correlationId].includes(to),
    );
    if (!mate) return say(`Error: No teammate answers to ${to}.`, { delivered: false });
    edit(project, mate.correlationId, { inboxSize: mate.inboxSize + 1 });
    return say(`Delivered to ${to}.`, { delivered: true });
  },
});

const list = defineTool({
  description: "Lists the teammates at work.",
  owner: OWNER,
  mutating: false,
  parameters: object({ view: text }),
  handler(_, project) {
    const agents = teammatesOf(project);
    const lines = agents.map(({ name, agent, status }) => `${name ?? agent} (${status})`);
    return say(lines.join("\n") || "No teammate is at work.", { agents });
  },
});

export const teammateTools = { teammate, "teammate-send": send, "teammate-list": list };
