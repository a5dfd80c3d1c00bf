import { journalParts } from "./control/journal-parts.ts";
import { staleDiscoveryParts } from "./faults/discovery.ts";
import { requestFaultParts } from "./faults/requests.ts";
import { streamFaultParts } from "./faults/streams.ts";
import { turnFaultParts } from "./faults/turns.ts";
import { likePiParts } from "./like-pi/parts.ts";
import type { LoadedScenario } from "./scenario/load.ts";
import { createStage, type Stage } from "./scenario/stage.ts";
import { type Sidecar, type SidecarOptions, startSidecar } from "./sidecar.ts";
import type { World } from "./world.ts";

/** One life of the sidecar, from a start to a stop or a restart. */
export interface Session {
  sidecar: Sidecar;
  stage: Stage;
}

export interface SessionOptions extends Pick<SidecarOptions, "port" | "token" | "cwd" | "heartbeatMs" | "corsOrigins"> {
  like?: "pi";
}

export async function startSession(world: World, scenario: LoadedScenario, options: SessionOptions): Promise<Session> {
  const stage = createStage(world, scenario);
  const parts = [
    stage.parts,
    options.like === "pi" ? likePiParts() : {},
    requestFaultParts(world),
    streamFaultParts(world),
    turnFaultParts(world),
    staleDiscoveryParts(world),
    journalParts(world),
  ];
  try {
    return { stage, sidecar: await startSidecar({ ...options, sessionId: world.newId(), clock: world.clock, parts }) };
  } catch (error) {
    stage.stop();
    throw error;
  }
}
