// The project that the mock serves with no scenario: pi's tools and state, working. It is quiet until it is called.
import type { PiAskArgs } from "../../../specs/pi/index.ts";
import { defineScenario, defineTool, type ScriptedTool } from "../define.ts";
import { say } from "../tools.ts";
import { conversation } from "./conversation.ts";
import { goal, newGoal } from "./goal.ts";
import { planTools } from "./plan.ts";
import { runControl, runOf, workflowOf } from "./runs.ts";
import { FLOW, LONG_AGO, PARAMETERS } from "./shared.ts";
import { teammateTools } from "./teammates.ts";
import { newTodo, todoTool } from "./todo.ts";

const askUserQuestion = defineTool<PiAskArgs>({
  description: "Asks the user, and waits for the answers.",
  owner: FLOW,
  mutating: false,
  parameters: PARAMETERS["ask-user-question"],
  async handler({ questions }, { ask }) {
    const given = await ask(questions);
    const answers = questions.map(({ question }, index) => ({ question, answer: given[index] }));
    return say(answers.map(({ question, answer }) => `${question} ${[answer].flat().join(", ")}`).join("\n"), {
      answers,
    });
  },
});

/** Listed, but only the agent may call it. pi lists every such tool as mutating. */
function coreTool(description: string, ...required: string[]): ScriptedTool {
  const properties = Object.fromEntries(required.map((name) => [name, { type: "string" }]));
  const parameters = { type: "object", properties, required };
  return { description, parameters, guiCallable: false, owner: "pi-core", sourceInfo: { source: "builtin" } };
}

export const defaultProject = defineScenario({
  description: "A project under way, with pi's tools working on it.",
  state: {
    todos: [
      newTodo("0", { subject: "Sketch the offline cache", status: "completed" }, LONG_AGO),
      newTodo("1", { subject: "Queue writes while offline", status: "in_progress" }, LONG_AGO),
      newTodo("2", { subject: "Resolve conflicts on reconnect", blockedBy: ["1"] }, LONG_AGO),
      newTodo("3", { subject: "Translate the banner: hors ligne, 离线" }, LONG_AGO),
    ],
    goal: newGoal("goal-1", "Make the notes app work offline", LONG_AGO),
    workflow: workflowOf([runOf("run-1", "analyze", "completed", 2)]),
  },
  tools: {
    todo: todoTool(),
    goal,
    ...planTools,
    "run-control": runControl,
    ...teammateTools,
    "ask-user-question": askUserQuestion,
    read: coreTool("Reads a file.", "path"),
    bash: coreTool("Runs a shell command.", "command"),
    edit: coreTool("Replaces text in a file.", "path", "oldText", "newText"),
    write: coreTool("Writes a file.", "path", "content"),
  },
  conversation,
});
