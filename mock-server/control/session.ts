// One life of the sidecar, from a start to a stop or a restart: a core, what wraps it, and the scenario on it.
import type { Behaviour } from "../behaviour/behaviour.ts";
import type { FaultsInForce } from "../behaviour/faults/in-force.ts";
import { requestFaults } from "../behaviour/faults/requests.ts";
import { streamFaults } from "../behaviour/faults/streams.ts";
import { turnFaults } from "../behaviour/faults/turns.ts";
import type { Journal } from "../behaviour/journal/journal.ts";
import { journalled } from "../behaviour/journal/traffic.ts";
import { likePi } from "../behaviour/pi/index.ts";
import type { Wrapper } from "../core/api.ts";
import { type Core, createCore, type Settings } from "../core/index.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import type { LoadedScenario, ScenarioReader } from "../scenario/load.ts";
import { startPlayer } from "../scenario/player.ts";
import type { Operator, Output } from "../scenario/project.ts";

/** All that differs between Node and a browser. */
export interface Adapter extends ScenarioReader {
  /** In hex digits. */
  sha256(text: string): string;
  /** Lets clients reach a core. */
  serve(core: Core, wrappers: Wrapper[], options: { port?: number; faults: FaultsInForce }): Promise<Transport>;
}

export interface Transport {
  port: number;
  /** Resolves when the faults in force show outside the core as well. */
  applyFaults?(): Promise<void>;
  /** Shuts the core down, and lets its clients go. */
  close(reason: string): Promise<void>;
}

export interface SessionOptions extends Omit<Settings, "sessionId"> {
  port?: number;
  like?: "pi";
  journal: Journal;
  faults: FaultsInForce;
  operator: Operator;
}

export type Session = Awaited<ReturnType<typeof startSession>>;

export async function startSession(scenario: LoadedScenario, options: SessionOptions, adapter: Adapter) {
  const { like, journal, faults, operator } = options;
  const core = createCore({ ...options, sessionId: options.newId(), waitForTools: like === "pi" });
  // In this order, the journal has replies as pi gives them and before the network breaks them up.
  const behaviours: Behaviour[] = [
    like === "pi" ? likePi(core) : {},
    journalled(journal, core),
    requestFaults(faults, core),
    streamFaults(faults),
    turnFaults(faults, options.clock),
  ];
  const output = behaviours.reduce<Output>((inner, { output }) => output?.(inner) ?? inner, {
    isNews: () => true,
    pushEvent: core.events.push,
    emit: core.conversation.emit,
    clearConversation: core.conversation.clear,
  });
  const adapt = (definition: ScenarioDefinition) =>
    behaviours.reduce((inner, { scenario }) => scenario?.(inner) ?? inner, definition);
  const player = startPlayer(scenario, core, output, operator, adapt);
  try {
    return { core, player, transport: await adapter.serve(core, behaviours, options) };
  } catch (error) {
    await core.shutdown.run("shutdown");
    throw error;
  }
}
