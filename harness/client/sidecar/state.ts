// The values of the state. Todos, the goal and the plan have every field that pi gives them, since pages rely on those.
import { randomUUID } from "node:crypto";
import type { PiGoal, PiPlan, PiTodo } from "../../../specs/pi/state.ts";
import type { Subsystem } from "../../../specs/protocol/constants.ts";
import type { Place } from "./marks.ts";

/** A subsystem that is left out is `null`. */
export type State = Partial<Record<Subsystem, unknown>> & { todos?: PiTodo[] | null };

/** Gives a new text for a place. */
export type Writer = (place: Place) => string;

const ROOT_AGENT = { kind: "root", id: "root", label: "Agent" } as const;

export function newTodo(subject: string, fields: Partial<PiTodo> = {}): PiTodo {
  return {
    id: randomUUID().slice(0, 8),
    subject,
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

const VALUES: Record<Subsystem, (text: () => string, old: State) => unknown> = {
  // The first todo gets a new subject, and a new todo takes the place of the others.
  todos: (text, { todos }) => [newTodo(text(), todos?.[0] && { id: todos[0].id }), newTodo(text())],
  goal: (text): PiGoal => ({
    id: "goal",
    text: text(),
    status: "active",
    startedAt: Date.now(),
    updatedAt: Date.now(),
    iteration: 1,
    tokensUsed: 0,
    timeUsedSeconds: 0,
    baselineTokens: 0,
  }),
  plan: (text): PiPlan => ({ mode: "act", isPlanMode: false, hasPlan: true, text: text(), handoffStatus: "ready" }),
  workflow: (text) => ({ sessionId: "flow", sessionLabel: text(), status: "ready", runs: [], todos: [] }),
  teammates: (text) => [{ agent: "explorer", name: text(), correlationId: "mate", status: "running" }],
  swarm: (text) => ({ sessionId: "swarm", objective: text(), status: "active", nodes: [], edges: [] }),
};

/** The nearest to nothing that each subsystem can be, short of `null`. */
export const EMPTY: State = {
  todos: [],
  teammates: [],
  plan: { mode: "act", isPlanMode: false, hasPlan: false, text: "", handoffStatus: "none" },
};

/** New values for some subsystems. */
export function valuesFor(subsystems: readonly Subsystem[], write: Writer, old: State): State {
  return Object.fromEntries(subsystems.map((name) => [name, VALUES[name](() => write(name), old)]));
}
