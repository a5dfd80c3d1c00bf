// The project that the mock serves with no scenario: pi's tools and state, working. It is quiet until it is called.
import type { Question } from "../../../specs/control.ts";
import { defineScenario, defineTool, type ScriptedTool } from "../define.ts";
import { say } from "../tools.ts";
import { conversation } from "./conversation.ts";
import { goal, newGoal } from "./goal.ts";
import { planTools } from "./plan.ts";
import { runControl, workflowOf } from "./runs.ts";
import { FLOW, LONG_AGO, object, text } from "./shared.ts";
import { teammateTools } from "./teammates.ts";
import { newTodo, todo } from "./todo.ts";

const option = object({ label: text, description: text }, "label");
const question = object(
  { question: text, header: text, options: { type: "array", items: option }, multiSelect: { type: "boolean" } },
  "question",
);

const askUserQuestion = defineTool<{ questions: Question[] }>({
  description: "Asks the user, and waits for the answers.",
  owner: FLOW,
  mutating: false,
  parameters: object({ questions: { type: "array", minItems: 1, items: question } }, "questions"),
  async handler({ questions }, { ask }) {
    const given = await ask(questions);
    const answers = questions.map(({ question }, index) => ({ question, answer: given[index] }));
    return say(answers.map(({ question, answer }) => `${question} ${[answer].flat().join(", ")}`).join("\n"), {
      answers,
    });
  },
});

/** Listed, but only the agent may call it. */
function coreTool(description: string, mutating: boolean, ...required: string[]): ScriptedTool {
  const parameters = object(Object.fromEntries(required.map((name) => [name, text])), ...required);
  return { description, parameters, mutating, guiCallable: false, owner: "pi-core", sourceInfo: { source: "builtin" } };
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
    workflow: workflowOf([{ id: "run-1", command: "analyze", status: "completed", artifactsCount: 2 }]),
  },
  tools: {
    todo,
    goal,
    ...planTools,
    "run-control": runControl,
    ...teammateTools,
    "ask-user-question": askUserQuestion,
    read: coreTool("Reads a file.", false, "path"),
    bash: coreTool("Runs a shell command.", true, "command"),
    edit: coreTool("Replaces text in a file.", true, "path", "oldText", "newText"),
    write: coreTool("Writes a file.", true, "path", "content"),
  },
  conversation,
});
