import type { PiMember, PiNewTodo, PiTodo, PiTodoArgs } from "../../../specs/pi/index.ts";
import { defineTool, type Project } from "../define.ts";
import { say } from "../tools.ts";
import { FLOW, listIn, PARAMETERS } from "./shared.ts";

type Fields = Omit<PiTodoArgs, "action">;
type Change = { message: string; todos?: PiTodo[] } | { error: string };

/** Decides what a call does to the list. */
export type TodoRules = (todos: PiTodo[], args: PiTodoArgs, project: Project) => Change;

const ROOT: PiMember = { kind: "root", id: "root", label: "root" };
const EDITABLE = PARAMETERS.todo.properties.updateFields.items.enum as NonNullable<Fields["updateFields"]>;

const memberOf = (name: string): PiMember => (name === ROOT.id ? ROOT : { kind: "teammate", id: name, label: name });

/** What a call sets in a todo. */
function editsOf(fields: Fields, names = EDITABLE): Partial<PiTodo> {
  const given = names.filter((name) => fields[name] !== undefined);
  return Object.fromEntries(
    given.map((name) => [name, name === "assignee" ? memberOf(`${fields[name]}`) : fields[name]]),
  );
}

export function newTodo(id: string, fields: Fields, now: number): PiTodo {
  const status = fields.blockedBy?.length ? "blocked" : "pending";
  const people = { createdBy: ROOT, assignee: ROOT };
  return {
    id,
    subject: "",
    status,
    blockedBy: [],
    skills: [],
    ...people,
    createdAt: now,
    updatedAt: now,
    ...editsOf(fields),
  };
}

/** A scenario may have put anything in the list. What is not a todo is shown as it is. */
function line(todo: PiTodo): string {
  const { id, subject, status } = todo;
  if (id === undefined || subject === undefined) return JSON.stringify(todo);
  return `#${id}: ${subject}${status === undefined ? "" : ` (${status})`}`;
}

export const idAfter = (todos: PiTodo[]) => todos.reduce((max, todo) => Math.max(max, Number(todo.id) || 0), -1) + 1;

function create(todos: PiTodo[], { tasks, ...fields }: Fields, now: number, first = idAfter(todos)): Change {
  if (!tasks) {
    if (!fields.subject) return { error: "A task needs a subject" };
    const created = newTodo(String(first), fields, now);
    return { message: `Created ${line(created)}`, todos: [...todos, created] };
  }
  const waitsWrongly = ({ blockedBy = [] }: PiNewTodo, index: number) =>
    blockedBy.some((other) => other === index || other >= tasks.length);
  const wrong = tasks.findIndex(waitsWrongly);
  if (wrong >= 0) return { error: `tasks[${wrong}].blockedBy must hold the places of other tasks in this call` };
  const idAt = (index: number) => String(first + index);
  const created = tasks.map((task, index) =>
    newTodo(idAt(index), { ...task, blockedBy: task.blockedBy?.map(idAt) }, now),
  );
  return {
    message: [`Created ${created.length} tasks:`, ...created.map(line)].join("\n"),
    todos: [...todos, ...created],
  };
}

export function change(todos: PiTodo[], { action, ...fields }: PiTodoArgs, now: number, firstId?: number): Change {
  const { id, filter: { status, memberId } = {} } = fields;
  const edited = (target: PiTodo, edits: Partial<PiTodo>) =>
    todos.with(todos.indexOf(target), { ...target, ...edits, updatedAt: now });
  switch (action) {
    case "create":
      return create(todos, fields, now, firstId);
    case "list": {
      const wanted = (todo: PiTodo) =>
        (!status || todo.status === status) && (!memberId || todo.assignee?.id === memberId);
      return { message: todos.filter(wanted).map(line).join("\n") || "There are no tasks." };
    }
    case "clear":
      return { message: `Cleared ${todos.length} tasks`, todos: [] };
    case "next": {
      const next = todos.find((todo) => todo.status === "pending");
      if (!next) return { message: "No task is pending." };
      return {
        message: `Started #${next.id ?? "?"}: ${next.subject ?? ""}`,
        todos: edited(next, { status: "in_progress" }),
      };
    }
  }
  if (id === undefined) return { error: `To ${action} a task, give its id` };
  const target = todos.find((todo) => todo.id === id);
  if (!target) return { error: `Task not found: ${id}` };
  if (action === "get") return { message: line(target) };
  if (action === "delete") return { message: `Deleted #${id}`, todos: todos.filter((todo) => todo !== target) };
  const edits = editsOf(fields, fields.updateFields);
  if (edits.blockedBy && (target.status === "pending" || target.status === "blocked"))
    edits.status ??= edits.blockedBy.length > 0 ? "blocked" : "pending";
  return { message: `Updated #${id}: ${edits.subject ?? target.subject ?? ""}`, todos: edited(target, edits) };
}

/** A blocked task stops waiting for those that are completed or gone, and becomes pending when none is left. */
function unblocked(todos: PiTodo[], now: number): PiTodo[] {
  let open: Set<string> | undefined;
  return todos.map((todo) => {
    if (todo.status !== "blocked" || !Array.isArray(todo.blockedBy)) return todo;
    open ??= new Set(todos.filter(({ status }) => status !== "completed").map(({ id }) => id));
    const blockedBy = todo.blockedBy.filter((id) => open?.has(id));
    if (blockedBy.length === todo.blockedBy.length) return todo;
    return { ...todo, blockedBy, status: blockedBy.length > 0 ? "blocked" : "pending", updatedAt: now };
  });
}

const anythingGoes: TodoRules = (todos, args, { now }) => change(todos, args, now());

export const todoTool = (rules = anythingGoes) =>
  defineTool<PiTodoArgs>({
    description: "Keeps the list of tasks.",
    owner: FLOW,
    parameters: PARAMETERS.todo,
    handler(args, project) {
      const { peek, put, now } = project;
      const outcome = rules(listIn<PiTodo>(peek("todos")), args, project);
      if ("todos" in outcome && outcome.todos) put({ todos: unblocked(outcome.todos, now()) });
      const tasks = listIn<PiTodo>(peek("todos")).map(({ id, subject, status }) => ({ id, subject, status }));
      const details = { action: args.action, tasks };
      // As in pi, a mistake is no failure of the call.
      return "error" in outcome
        ? say(`Error: ${outcome.error}`, { ...details, error: outcome.error })
        : say(outcome.message, details);
    },
  });
