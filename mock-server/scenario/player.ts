// Plays a scenario on one core until that stops, and can change to another while clients stay connected.
import type { GuiPermissionGateway } from "../../specs/protocol/contract.ts";
import type { PermissionRule } from "../../specs/scenario.ts";
import type { Core } from "../core/index.ts";
import { EMPTY_STATE, STATE_KEYS } from "../core/state.ts";
import { heldToPi } from "./check/pi-shapes.ts";
import { type Chat, createChat } from "./conversation/chat.ts";
import type { ScenarioDefinition } from "./define.ts";
import type { LoadedScenario } from "./load.ts";
import { holds, matchesGlob } from "./match.ts";
import { createProject, type Operator, type Output, type PlayedProject } from "./project.ts";
import { playTimeline } from "./timeline.ts";
import { scenarioTool } from "./tools.ts";
import { type Values, valuesOf } from "./values.ts";

export function startPlayer(
  first: LoadedScenario,
  core: Core,
  output: Output,
  operator: Operator,
  adapt: (definition: ScenarioDefinition) => ScenarioDefinition,
) {
  let scenario = first;
  let project: PlayedProject;
  let values: Values;
  let chat: Chat;
  let running = new AbortController();
  let talking = new AbortController();
  let revision = 0;

  /** Returns the state at its start. */
  function load(next: LoadedScenario) {
    running.abort();
    running = new AbortController();
    scenario = next;
    const { tools = {}, fixtures, permissions = [], state, shapes } = adapt(next.definition);
    project = createProject(core, shapes ? heldToPi(output) : output, operator, running.signal, () => ++revision);
    values = valuesOf(next.definition.values);
    core.tools.register({
      tools: Object.entries(tools).map(([name, tool]) => scenarioTool(name, tool, project, values)),
      fixtures,
      authorize: gatewayOf(permissions, project),
    });
    return { ...EMPTY_STATE, ...state };
  }

  function openChat(): void {
    talking.abort();
    talking = new AbortController();
    output.clearConversation();
    const { warn } = operator;
    chat = createChat({ core, output, warn, scenario: () => scenario, project: () => project.until(talking.signal) });
  }

  function play(): void {
    chat.loadHistory();
    playTimeline(scenario.definition.timeline ?? [], project, chat, operator, values);
  }

  core.router.routes["POST /conversation/messages"] = ({ text }) => chat.receive(text);
  core.shutdown.begun.on(() => {
    running.abort();
    talking.abort();
  });
  const initial = load(first);
  for (const key of STATE_KEYS) core.state.set(key, initial[key]);
  openChat();
  play();

  return {
    project: () => project,
    chat: () => chat,
    /** Starts a scenario from nothing: calls in flight end, and so do the conversation and its streams. */
    begin(next: LoadedScenario): void {
      core.calls.abortAll("The scenario has started afresh");
      // No event takes a turn away, so a reader learns of the new conversation by connecting again.
      core.conversation.endStreams();
      const state = load(next);
      project.put(state);
      openChat();
      play();
    },
    /** Changes to an edited scenario. Calls and the conversation go on. */
    update(next: LoadedScenario): void {
      const state = load(next);
      project.put(state);
      play();
    },
  };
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
