// What pi's todo tool refuses. Each rule judges the list that a call would leave, so it holds for every action.
import type { PiTodo } from "../../../specs/pi/index.ts";
import { change, idAfter, type TodoRules } from "../../scenario/default-project/todo.ts";

type ById = Map<string, PiTodo>;

const blockersOf = (todo?: PiTodo) => (Array.isArray(todo?.blockedBy) ? todo.blockedBy : []);
const actorOf = (todo?: PiTodo) => todo?.assignee?.id ?? "root";

function waitsForItself(todo: PiTodo, todos: ById): boolean {
  const ahead = new Set(blockersOf(todo));
  for (const id of ahead) for (const next of blockersOf(todos.get(id))) ahead.add(next);
  return ahead.has(todo.id);
}

function objectionTo(todo: PiTodo, old: PiTodo | undefined, todos: ById): string | undefined {
  const { id, status } = todo;
  if (old?.status === "completed" && status !== "completed") return `Task #${id} is completed, and cannot be reopened`;
  if (todo.blockedBy !== old?.blockedBy) {
    const unknown = blockersOf(todo).find((other) => !todos.has(other));
    if (unknown !== undefined) return `blockedBy names a task that does not exist: ${unknown}`;
    if (waitsForItself(todo, todos)) return `blockedBy would make task #${id} wait for itself`;
  }
  if (status !== "in_progress" || (old?.status === status && actorOf(old) === actorOf(todo))) return undefined;
  const waits = blockersOf(todo).some((other) => todos.has(other) && todos.get(other)?.status !== "completed");
  if (waits || (old?.status === "blocked" && old.blockedBy === todo.blockedBy))
    return `Task #${id} is blocked, and cannot be started`;
  const isRival = (other: PiTodo) => other !== todo && other.status === status && actorOf(other) === actorOf(todo);
  const rival = [...todos.values()].find(isRival);
  return rival && `${actorOf(todo)} already has task #${rival.id} in progress`;
}

function objection(before: PiTodo[], after: PiTodo[]): string | undefined {
  const byId = (todos: PiTodo[]): ById => new Map(todos.map((todo) => [todo.id, todo]));
  const [old, next, untouched] = [byId(before), byId(after), new Set(before)];
  for (const todo of after) {
    const error = untouched.has(todo) ? undefined : objectionTo(todo, old.get(todo.id), next);
    if (error) return error;
  }
  return undefined;
}

export const piTodoRules: TodoRules = (todos, args, { now, memory }) => {
  const { action, id } = args;
  // Ids never begin again, and a deleted task is only hidden.
  memory.piTodos ??= { nextId: 0, deleted: new Set() };
  const past = memory.piTodos as { nextId: number; deleted: Set<unknown> };
  past.nextId = Math.max(past.nextId, idAfter(todos));
  const outcome = change(todos, args, now(), past.nextId);
  if ("error" in outcome) return action === "delete" && past.deleted.has(id) ? { message: `Deleted #${id}` } : outcome;
  const error = objection(todos, outcome.todos ?? []);
  if (error) return { error };
  past.nextId = Math.max(past.nextId, idAfter(outcome.todos ?? []));
  if (action === "delete") past.deleted.add(id);
  if (action === "clear") past.deleted.clear();
  return outcome;
};
