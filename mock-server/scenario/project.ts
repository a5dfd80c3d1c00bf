import { setMaxListeners } from "node:events";
import type { Decision } from "../../specs/control.ts";
import type { Effects, StatePatch } from "../../specs/scenario.ts";
import { messageOf } from "../../specs/user-error.ts";
import { sleep } from "../clock.ts";
import { isObject, jsonCopy } from "../json.ts";
import { STATE_KEYS, type StateKey } from "../parts/state.ts";
import type { Context } from "../sidecar.ts";
import type { World } from "../world.ts";
import type { Project } from "./define.ts";
import { asText } from "./template.ts";

/** A `Project`, with what only the mock's own players need. */
export interface Backstage extends Project {
  /** The same project, for work that another signal stops. */
  until(signal: AbortSignal): Backstage;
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

export function createProject(
  context: Context,
  world: World,
  scenario: AbortSignal,
  nextRevision: () => number,
): Backstage {
  const memory = {};
  setMaxListeners(0, scenario);

  /** Returns the keys to announce. */
  function write(patch: StatePatch): StateKey[] {
    const unknown = Object.keys(patch).find((key) => !STATE_KEYS.includes(key as StateKey));
    if (unknown) throw new Error(`the state has no key ${unknown}, only ${STATE_KEYS.join(", ")}`);
    const keys = STATE_KEYS.filter((key) => patch[key] !== undefined);
    const news = keys.filter((key) => context.state.isNews(key, patch[key]));
    for (const key of keys) context.state.set(key, patch[key]);
    return news;
  }

  function setState(patch: StatePatch): void {
    const subsystems = [...new Set(write(patch).map((key) => CHANGE_NAMES[key]))];
    if (subsystems.length === 0) return;
    const payloads = changePayloads(context);
    for (const name of subsystems) if (name in payloads) context.pushEvent(name, payloads[name]);
    const subsystem = subsystems.length === 1 ? subsystems[0] : undefined;
    context.pushEvent("state.changed", { revision: nextRevision(), subsystem, subsystems });
  }

  const until = (signal: AbortSignal): Backstage => ({
    until,
    signal,
    memory,
    setState,
    state: () => jsonCopy(context.state.snapshot()),
    pushEvent: (name, payload) => context.pushEvent(name, payload),
    sleep: async (ms) => (ms > 0 ? sleep(world.clock, ms, signal) : signal.throwIfAborted()),
    now: world.clock.now,
    newId: world.newId,
    ask: async (questions) => world.questions.open({ questions: jsonCopy(questions) }, signal).reply,
    async approval(tool, args) {
      const { prompt, reply } = world.approvals.open({ tool, args: jsonCopy(args) }, signal);
      context.pushEvent("permission.request", prompt);
      return reply;
    },
    apply({ state = {}, events = [] }) {
      if (events.some(({ name }) => name === "state.changed")) write(state);
      else setState(state);
      for (const { name, payload } of events) context.pushEvent(asText(name), payload);
    },
    async background(work) {
      try {
        await work(until(scenario));
      } catch (error) {
        if (!scenario.aborted) world.warn(`background work of the scenario failed: ${messageOf(error)}`);
      }
    },
  });
  return until(scenario);
}

function changePayloads({ state }: Context): Record<string, unknown> {
  const [tasks, plan] = [state.get("todos"), state.get("plan")];
  const isPlanMode = isObject(plan) && plan.isPlanMode === true;
  return {
    "todo.updated": { count: Array.isArray(tasks) ? tasks.length : 0, tasks },
    "goal.changed": state.get("goal"),
    "plan.mode": { mode: isPlanMode ? "plan" : state.get("approvalMode"), isPlanMode },
  };
}
