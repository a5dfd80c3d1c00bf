import { randomInt } from "node:crypto";

/** A todo with the fields that pi gives it, since pages are written against those. */
export interface Todo {
  id: string;
  subject: string;
  [field: string]: unknown;
}

export type Todos = Todo[] | null;

const ROOT_AGENT = { kind: "root", id: "root", label: "Agent" };
/** A GUI's server may outlive a story, and a run. The numbers all have seven digits, so that none holds another. */
let lastNumber = randomInt(1_000_000, 9_000_000);

export function newTodo(fields: Partial<Todo> = {}, words = "Task"): Todo {
  const number = ++lastNumber;
  return {
    id: `todo-${number.toString(36)}`,
    subject: `${words} ${number}`,
    status: "pending",
    blockedBy: [],
    skills: [],
    createdBy: ROOT_AGENT,
    assignee: ROOT_AGENT,
    createdAt: Date.now(),
    updatedAt: Date.now(),
    ...fields,
  };
}

/** A few words by which a person can tell one value of `todos` from another, whatever a client has made of it. */
export function gistOf(todos: unknown): string {
  if (!Array.isArray(todos)) return `todos: ${JSON.stringify(todos)}`;
  const subjects = todos.slice(0, 3).map((todo) => JSON.stringify(todo?.subject ?? todo));
  return `todos: [${subjects.join(", ")}${todos.length > 3 ? `, and ${todos.length - 3} more` : ""}]`;
}
