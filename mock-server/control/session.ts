// One life of the sidecar, from a start to a stop or a restart: a core, what wraps it, and the scenario on it.
import type { Disruption } from "../../specs/scenario.ts";
import type { Behaviour } from "../behaviour/behaviour.ts";
import type { FaultsInForce } from "../behaviour/faults/in-force.ts";
import { requestFaults } from "../behaviour/faults/requests.ts";
import { disruptStreams, streamFaults } from "../behaviour/faults/streams.ts";
import { turnFaults } from "../behaviour/faults/turns.ts";
import type { CallLog } from "../behaviour/journal/calls.ts";
import type { Journal } from "../behaviour/journal/journal.ts";
import { journalled } from "../behaviour/journal/traffic.ts";
import { likePi } from "../behaviour/pi/index.ts";
import type { Wrapper } from "../core/api.ts";
import { type Core, createCore, type Settings } from "../core/index.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import type { ScenarioReader } from "../scenario/load.ts";
import type { Operator } from "../scenario/operator.ts";
import { type Kept, startPlayer } from "../scenario/player.ts";
import type { Output } from "../scenario/project.ts";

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
  /** Breaks every connection at once, and takes no more. What else there is to clear away waits for `close`. */
  sever(): void;
}

export interface SessionOptions extends Omit<Settings, "sessionId"> {
  port?: number;
  like?: "pi";
  journal: Journal;
  calls: CallLog;
  kept?: Kept;
  faults: FaultsInForce;
  operator: Operator;
}

export type Session = Awaited<ReturnType<typeof startSession>>;

export async function startSession(scenario: ScenarioDefinition, options: SessionOptions, adapter: Adapter) {
  const { like, journal, faults, operator } = options;
  const core = createCore({ ...options, sessionId: options.newId(), waitForTools: like === "pi" });
  const [requests, gone] = [requestFaults(faults, core), new AbortController()];
  // In this order, the journal has replies as pi gives them and before the network breaks them up, and sees each drop.
  const behaviours: Behaviour[] = [
    options.calls.behaviour(core),
    like === "pi" ? likePi(core) : {},
    requests,
    journalled(journal, core, gone.signal),
    streamFaults(faults),
    turnFaults(faults, core),
  ];
  const output = behaviours.reduce<Output>((inner, { output }) => output?.(inner) ?? inner, {
    isNews: () => true,
    pushEvent: core.events.push,
    emit: core.conversation.emit,
    clearConversation: core.conversation.clear,
  });
  const adapt = (definition: ScenarioDefinition) =>
    behaviours.reduce((inner, { scenario }) => scenario?.(inner) ?? inner, definition);
  const player = startPlayer(scenario, core, output, operator, adapt, options.kept);
  const transport = await adapter.serve(core, behaviours, options).catch(async (error: unknown) => {
    await core.shutdown.run("shutdown");
    throw error;
  });

  const disrupt = (disruption: Exclude<Disruption, "restart">) =>
    disruption === "drop-calls" ? requests.dropCalls() : disruptStreams(core, disruption);

  return {
    core,
    player,
    transport,
    disrupt,
    async stop(reason: string): Promise<void> {
      await transport.close(reason);
      gone.abort();
    },
    async crash(): Promise<void> {
      gone.abort();
      disrupt("drop-calls");
      disrupt("drop-streams");
      transport.sever();
      await core.shutdown.run("crash");
    },
  };
}
