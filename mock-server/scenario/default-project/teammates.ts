import type { PiTeammateArgs, PiTeammateSendArgs } from "../../../specs/pi/index.ts";
import { defineTool } from "../define.ts";
import { say } from "../tools.ts";
import { PARAMETERS } from "./shared.ts";
import { editTeammate, teammatesOf, work } from "./teammate-work.ts";

const OWNER = "pi-maestro-teammate";
const MOST_TASKS = 50;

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
