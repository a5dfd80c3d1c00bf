// Plays a scenario on one core until that stops, and can change to another while clients stay connected.
import type { AdapterEmit } from "../../specs/conversation/contract.ts";
import type { GuiPermissionGateway } from "../../specs/protocol/contract.ts";
import type { PermissionRule, StatePatch, TimelineStep } from "../../specs/scenario.ts";
import type { Core } from "../core/index.ts";
import { EMPTY_STATE, STATE_KEYS } from "../core/state.ts";
import { heldToPi } from "./check/pi-shapes.ts";
import { type Chat, createChat } from "./conversation/chat.ts";
import type { ScenarioDefinition } from "./define.ts";
import { overFixture } from "./extend.ts";
import { holds, matchesGlob } from "./match.ts";
import type { Operator } from "./operator.ts";
import { createProject, type Output, type PlayedProject } from "./project.ts";
import { fill } from "./template.ts";
import { type CallCounts, scenarioTool } from "./tools.ts";
import { type Values, valuesOf } from "./values.ts";

/** What a scenario has come to, beside its state and its conversation. */
const noProgress = () => ({ memory: {}, counts: new Map<string, CallCounts>() });

/** All that one session can hand to the next. */
export interface Kept {
  state: StatePatch;
  history: AdapterEmit[];
  progress: ReturnType<typeof noProgress>;
}

export function startPlayer(
  first: ScenarioDefinition,
  core: Core,
  output: Output,
  operator: Operator,
  adapt: (definition: ScenarioDefinition) => ScenarioDefinition,
  kept?: Kept,
) {
  const shaped = heldToPi(output, () => scenario.shapes === "pi");
  let scenario = first;
  let progress: Kept["progress"];
  let project: PlayedProject;
  let values: Values;
  let chat: Chat;
  let running = new AbortController();
  let talking = new AbortController();
  let revision = 0;

  /** A stopped sidecar can still be given a scenario, but plays none of it. */
  function renewed(last: AbortController): AbortController {
    last.abort();
    return core.shutdown.hasBegun ? last : new AbortController();
  }

  /** Returns the state at its start. */
  function load(next: ScenarioDefinition, from = noProgress()) {
    [scenario, progress, running] = [next, from, renewed(running)];
    project = createProject(core, shaped, operator, running.signal, () => ++revision, progress.memory);
    return { ...EMPTY_STATE, ...registerTools().state };
  }

  function registerTools(): ScenarioDefinition {
    const definition = adapt(scenario);
    const { fixtures, permissions = [] } = definition;
    values = valuesOf(definition.values);
    const tools = Object.entries(definition.tools ?? {}).map(([name, tool]) => {
      const counts: CallCounts = progress.counts.get(name) ?? new Map();
      progress.counts.set(name, counts);
      const fixture = core.tools.fixtures.find((one) => fixtures !== false && one.name === name);
      return scenarioTool(name, overFixture(tool, fixture), project, values, counts);
    });
    core.tools.register({ tools, fixtures, authorize: gatewayOf(permissions, project) });
    return definition;
  }

  function openChat(): void {
    talking = renewed(talking);
    output.clearConversation();
    const { warn } = operator;
    chat = createChat({ core, output, warn, scenario: () => scenario, project: () => project.until(talking.signal) });
  }

  function play(firstStep = 0, history?: AdapterEmit[]): void {
    chat.loadHistory(history);
    for (const step of scenario.timeline?.slice(firstStep) ?? []) {
      project.background(() => playStep(step, project, chat, operator, values));
    }
  }

  core.router.routes["POST /conversation/messages"] = ({ text }) => chat.receive(text);
  core.shutdown.begun.on(() => {
    running.abort();
    talking.abort();
  });
  const initial = { ...load(first, kept?.progress), ...kept?.state };
  for (const key of STATE_KEYS) core.state.set(key, initial[key]);
  openChat();
  play(0, kept?.history);

  return {
    project: () => project,
    chat: () => chat,
    keep: (): Kept => ({ state: core.state.snapshot(), history: core.conversation.history(), progress }),
    /** Starts a scenario from nothing: calls in flight end, and so do the conversation and its streams. */
    begin(next: ScenarioDefinition): void {
      core.calls.abortAll("The scenario has started afresh");
      // No event takes a turn away, so a reader learns of the new conversation by connecting again.
      core.conversation.endStreams();
      const state = load(next);
      project.put(state);
      openChat();
      play();
    },
    /** Changes to an edited scenario. Calls and the conversation go on. */
    update(next: ScenarioDefinition): void {
      const state = load(next);
      project.put(state);
      play();
    },
    /** Changes to the same scenario with a part laid over it. All that the part does not name goes on. */
    add(next: ScenarioDefinition, { state = {}, tools = {} }: ScenarioDefinition): void {
      // First, since it may be refused.
      project.setState(state);
      const stepsBegun = scenario.timeline?.length;
      scenario = next;
      for (const name of Object.keys(tools)) progress.counts.delete(name);
      registerTools();
      play(stepsBegun);
    },
  };
}

async function playStep(step: TimelineStep, project: PlayedProject, chat: Chat, operator: Operator, values: Values) {
  const { everyMs, atMs = everyMs ?? 0, times = everyMs ? undefined : 1, say, faults, disrupt, ...effects } = step;
  const forget = faults || disrupt ? operator.foretell({ atMs, everyMs, times, faults, disrupt }) : undefined;
  try {
    for (let count = 1; count <= (times ?? Infinity); count++) {
      await project.sleep(count === 1 ? atMs : (everyMs ?? 0));
      project.apply(fill(effects, { count, values }));
      operator.disturb(step);
      // Waiting keeps a step that repeats faster than it speaks from piling up.
      if (say) await chat.say(fill(say, { count }));
    }
  } finally {
    forget?.();
  }
}

function gatewayOf(rules: PermissionRule[], project: PlayedProject): GuiPermissionGateway["authorize"] {
  return async (name, args, signal) => {
    const rule = rules.find(({ tool, when = {} }) => matchesGlob(tool, name) && holds(args, when));
    if (!rule || rule.action === "allow") return undefined;
    const decision = rule.action === "ask" ? await project.until(signal).approval(name, args) : undefined;
    if (decision?.allow) return undefined;
    return { block: true, reason: decision?.reason ?? rule.reason ?? `Permission denied for ${name}` };
  };
}
