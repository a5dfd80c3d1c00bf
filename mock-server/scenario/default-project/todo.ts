import { defineTool } from "../define.ts";
import { say } from "../tools.ts";
import { FLOW, listIn, object, oneOf, text, texts } from "./shared.ts";

interface Fields {
  subject?: string;
  description?: string;
  status?: string;
  blockedBy?: string[];
}

interface Args extends Fields {
  action: string;
  id?: string;
}

type Todo = ReturnType<typeof newTodo>;
type Change = { message: string; todos?: Todo[] } | { error: string };

const ROOT = { kind: "root", id: "root", label: "root" };

export function newTodo(id: string, { subject = "", description, blockedBy = [], status }: Fields, now: number) {
  return {
    id,
    subject,
    description,
    status: status ?? (blockedBy.length > 0 ? "blocked" : "pending"),
    blockedBy,
    skills: [],
    createdBy: ROOT,
    assignee: ROOT,
    createdAt: now,
    updatedAt: now,
  };
}

const line = ({ id, subject, status }: Todo) => `#${id}: ${subject} (${status})`;

function change(todos: Todo[], { action, id, subject, description, status, blockedBy }: Args, now: number): Change {
  const fields = { subject, description, status, blockedBy };
  const edited = (target: Todo, edits: Fields) => {
    const given = Object.entries(edits).filter(([, value]) => value !== undefined);
    return todos.map((todo) => (todo === target ? { ...todo, ...Object.fromEntries(given), updatedAt: now } : todo));
  };
  switch (action) {
    case "create": {
      if (!subject) return { error: "A task needs a subject" };
      const highest = todos.reduce((max, todo) => Math.max(max, Number(todo.id) || 0), -1);
      const created = newTodo(String(highest + 1), fields, now);
      return { message: `Created ${line(created)}`, todos: [...todos, created] };
    }
    case "list":
      return { message: todos.map(line).join("\n") || "There are no tasks." };
    case "clear":
      return { message: `Cleared ${todos.length} tasks`, todos: [] };
    case "next": {
      const next = todos.find((todo) => todo.status === "pending");
      if (!next) return { message: "No task is pending." };
      return { message: `Started #${next.id}: ${next.subject}`, todos: edited(next, { status: "in_progress" }) };
    }
  }
  const target = todos.find((todo) => todo.id === id);
  if (!target) return { error: `Task not found: ${id}` };
  if (action === "get") return { message: line(target) };
  if (action === "delete") return { message: `Deleted #${id}`, todos: todos.filter((todo) => todo !== target) };
  return { message: `Updated #${id}: ${subject ?? target.subject}`, todos: edited(target, fields) };
}

/** A task that waits for others becomes pending once none of them is open. */
function unblocked(todos: Todo[], now: number): Todo[] {
  const open = new Set(todos.filter(({ status }) => status !== "completed").map(({ id }) => id));
  return todos.map((todo) => {
    const free = todo.status === "blocked" && todo.blockedBy?.length > 0 && !todo.blockedBy.some((id) => open.has(id));
    return free ? { ...todo, status: "pending", updatedAt: now } : todo;
  });
}

export const todo = defineTool<Args>({
  description: "Keeps the list of tasks.",
  owner: FLOW,
  parameters: object(
    {
      action: oneOf("create", "update", "list", "get", "delete", "clear", "next"),
      id: text,
      subject: text,
      description: text,
      status: oneOf("pending", "in_progress", "completed", "blocked"),
      blockedBy: texts,
    },
    "action",
  ),
  handler(args, { peek, put, now }) {
    const outcome = change(listIn<Todo>(peek("todos")), args, now());
    if ("todos" in outcome && outcome.todos) put({ todos: unblocked(outcome.todos, now()) });
    const tasks = listIn<Todo>(peek("todos")).map(({ id, subject, status }) => ({ id, subject, status }));
    const details = { action: args.action, tasks };
    // As in pi, a mistake is no failure of the call.
    return "error" in outcome
      ? say(`Error: ${outcome.error}`, { ...details, error: outcome.error })
      : say(outcome.message, details);
  },
});
