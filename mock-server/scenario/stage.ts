// Plays a scenario on one sidecar, and can change to another while clients stay connected.
import type { ToolDefinition } from "../../fixtures/tools/index.ts";
import { ERROR_STATUS, FIXTURE_TOOLS } from "../../specs/protocol/constants.ts";
import { type Chat, createChat } from "../conversation/chat.ts";
import { holds, matchesGlob } from "../match.ts";
import { EMPTY_STATE, STATE_KEYS } from "../parts/state.ts";
import { type Call, type Context, type PartOverrides, Refusal } from "../sidecar.ts";
import type { World } from "../world.ts";
import type { LoadedScenario } from "./load.ts";
import { type Backstage, createProject } from "./project.ts";
import { playTimeline } from "./timeline.ts";
import { scenarioTool } from "./tools.ts";

export interface Stage {
  parts: PartOverrides;
  /** Starts a scenario from nothing: calls in flight end, and so do the conversation and its streams. */
  begin(scenario: LoadedScenario): void;
  /** Changes to an edited scenario. Calls and the conversation go on. */
  update(scenario: LoadedScenario): void;
  stop(): void;
  project(): Backstage;
  chat(): Chat;
}

const FIXTURE_NAMES: readonly string[] = Object.values(FIXTURE_TOOLS);

export function createStage(world: World, first: LoadedScenario): Stage {
  let context: Context;
  let fixtures: readonly ToolDefinition[];
  let scenario = first;
  let project: Backstage;
  let chat: Chat;
  let tools: ToolDefinition[] = [];
  let running = new AbortController();
  let talking = new AbortController();
  let revision = 0;

  function load(next: LoadedScenario): void {
    running.abort();
    running = new AbortController();
    scenario = next;
    project = createProject(context, world, running.signal, () => ++revision);
    const own = Object.entries(next.definition.tools ?? {}).map(([name, tool]) => scenarioTool(name, tool, project));
    tools = [...own, ...fixtures.filter(({ name }) => isFixture(name))];
  }

  const isFixture = (name: string) =>
    FIXTURE_NAMES.includes(name) && scenario.definition.fixtures !== false && !scenario.definition.tools?.[name];
  const initialState = () => ({ ...EMPTY_STATE, ...scenario.definition.state });

  function openChat(): void {
    talking.abort();
    talking = new AbortController();
    context.conversation.clear();
    chat = createChat({ context, world, scenario: () => scenario, project: () => project.until(talking.signal) });
  }

  function play(): void {
    chat.loadHistory();
    playTimeline(scenario.definition.timeline ?? [], project, chat, world);
  }

  function stop(): void {
    running.abort();
    talking.abort();
  }

  return {
    stop,
    project: () => project,
    chat: () => chat,
    begin(next) {
      for (const call of context.calls.inFlight()) call.abort("The scenario has started afresh");
      // No event takes a turn away, so a reader learns of the new conversation by connecting again.
      for (const stream of context.followers) stream.end();
      load(next);
      project.setState(initialState());
      openChat();
      play();
    },
    update(next) {
      load(next);
      project.setState(initialState());
      play();
    },
    parts: {
      tools(original, assembled) {
        [context, fixtures] = [assembled, original()];
        return () => tools;
      },
      prepare: () => () => {
        load(first);
        for (const key of STATE_KEYS) context.state.set(key, initialState()[key]);
        openChat();
        play();
      },
      gateway: (gateway) => ({
        ...gateway,
        async authorize(name, args, signal) {
          if (isFixture(name)) return gateway.authorize(name, args, signal);
          const rule = scenario.definition.permissions?.find(
            ({ tool, when = {} }) => matchesGlob(tool, name) && holds(args, when),
          );
          if (!rule || rule.action === "allow") return undefined;
          const decision = rule.action === "ask" ? await project.until(signal).approval(name, args) : undefined;
          if (decision?.allow) return undefined;
          return { block: true, reason: decision?.reason ?? rule.reason ?? `Permission denied for ${name}` };
        },
      }),
      runTool: (runTool) => (call) => runTool(call).catch((error: unknown) => scriptedFailure(call, error)),
      ids: (ids) => ({ ...ids, toolCallId: world.newId }),
      routes: (routes) => ({ ...routes, "POST /conversation/messages": ({ body }) => chat.receive(body.text) }),
      shutdown: (shutdown) => (reason) => {
        stop();
        return shutdown(reason);
      },
    },
  };
}

/** Keeps `tool.invoked` true to a scripted error: a refusal has none, and a cancellation says so. */
function scriptedFailure(call: Call, error: unknown): never {
  if (error instanceof Refusal && !call.ending) {
    if (error.code === "cancelled") call.ending = "cancel";
    else if (error.code !== "tool_error" && error.code in ERROR_STATUS) call.started = false;
  }
  throw error;
}
