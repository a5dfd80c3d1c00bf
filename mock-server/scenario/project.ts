import type { Decision } from "../../specs/control.ts";
import type { AdapterEmit } from "../../specs/conversation/contract.ts";
import type { Effects, StatePatch } from "../../specs/scenario.ts";
import { messageOf } from "../../specs/user-error.ts";
import { sleep } from "../core/clock.ts";
import type { Core } from "../core/index.ts";
import { isObject, jsonCopy } from "../core/json.ts";
import { STATE_KEYS, type StateKey } from "../core/state.ts";
import type { Project } from "./define.ts";
import type { Operator } from "./operator.ts";
import { asText } from "./template.ts";

/** All that a scenario tells clients passes through here on its way to the core. */
export interface Output {
  /** Whether setting this value deserves an event. */
  isNews(key: StateKey, value: unknown): boolean;
  pushEvent(name: string, payload: unknown): void;
  emit(emit: AdapterEmit): void;
  clearConversation(): void;
}

/** A `Project`, with what only the mock's own players need. */
export interface PlayedProject extends Project {
  /** The same project, for work that another signal stops. */
  until(signal: AbortSignal): PlayedProject;
  apply(effects: Effects): void;
  /** Sends `permission.request`, and waits for the control API. */
  approval(tool: string, args: unknown): Promise<Decision>;
}

/** The name by which `state.changed` knows each key. Only the first three are events of their own. */
const CHANGE_NAMES: Record<StateKey, string> = {
  todos: "todo.updated",
  goal: "goal.changed",
  plan: "plan.mode",
  approvalMode: "plan.mode",
  workflow: "run.transition",
  teammates: "teammate.progress",
  swarm: "swarm.updated",
};

/** `scenario` aborts when the scenario stops. */
export function createProject(
  { state, settings: { clock, newId } }: Core,
  output: Output,
  operator: Operator,
  scenario: AbortSignal,
  nextRevision: () => number,
  memory: Project["memory"],
): PlayedProject {
  /** Returns the keys to announce. */
  function write(patch: StatePatch): StateKey[] {
    const unknown = Object.keys(patch).find((key) => !STATE_KEYS.includes(key as StateKey));
    if (unknown) throw new Error(`the state has no key ${unknown}, only ${STATE_KEYS.join(", ")}`);
    const keys = STATE_KEYS.filter((key) => patch[key] !== undefined);
    const news = keys.filter((key) => output.isNews(key, patch[key]));
    for (const key of keys) state.set(key, patch[key]);
    return news;
  }

  function put(patch: StatePatch): void {
    const subsystems = [...new Set(write(patch).map((key) => CHANGE_NAMES[key]))];
    if (subsystems.length === 0) return;
    const payloads = changePayloads(state);
    for (const name of subsystems) if (name in payloads) output.pushEvent(name, payloads[name]);
    const subsystem = subsystems.length === 1 ? subsystems[0] : undefined;
    output.pushEvent("state.changed", { revision: nextRevision(), subsystem, subsystems });
  }

  const until = (signal: AbortSignal): PlayedProject => ({
    until,
    signal,
    memory,
    peek: (key) => state.get(key),
    put,
    setState: (patch) => put(jsonCopy(patch)),
    state: () => jsonCopy(state.snapshot()),
    pushEvent: (name, payload) => output.pushEvent(name, payload),
    sleep: async (ms) => (ms > 0 ? sleep(clock, ms, signal) : signal.throwIfAborted()),
    hold: (name) => operator.holds.wait(asText(name), signal),
    now: clock.now,
    newId,
    ask: async (questions) => operator.questions.open({ questions: jsonCopy(questions) }, signal).reply,
    async approval(tool, args) {
      const { prompt, reply } = operator.approvals.open({ tool, args: jsonCopy(args) }, signal);
      output.pushEvent("permission.request", prompt);
      return reply;
    },
    apply({ state: patch = {}, quiet, teammates, events = [] }) {
      if (quiet || events.some(({ name }) => name === "state.changed")) write(patch);
      else put(patch);
      if (teammates) write({ teammates: withTeammates(state.get("teammates"), teammates) });
      for (const { name, payload } of events) output.pushEvent(asText(name), payload);
    },
    async background(work) {
      try {
        await work(until(scenario));
      } catch (error) {
        if (!scenario.aborted) operator.warn(`background work of the scenario failed: ${messageOf(error)}`);
      }
    },
  });
  return until(scenario);
}

function withTeammates(list: unknown, changes: Record<string, unknown>): unknown[] {
  const listed: unknown[] = Array.isArray(list) ? list : [];
  const byId = listed.map((teammate, index) => [Object(teammate).correlationId ?? index, teammate] as const);
  return [...new Map([...byId, ...Object.entries(changes)]).values()].filter((teammate) => teammate !== null);
}

function changePayloads(state: Core["state"]): Record<string, unknown> {
  const [tasks, plan] = [state.get("todos"), state.get("plan")];
  const isPlanMode = isObject(plan) && plan.isPlanMode === true;
  return {
    "todo.updated": { count: Array.isArray(tasks) ? tasks.length : 0, tasks },
    "goal.changed": state.get("goal"),
    "plan.mode": { mode: isPlanMode ? "plan" : state.get("approvalMode"), isPlanMode },
  };
}
