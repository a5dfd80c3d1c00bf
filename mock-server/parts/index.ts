import type { ToolDefinition } from "../../fixtures/tools/index.ts";
import type { Clock } from "../clock.ts";
import { type AccessParts, accessParts } from "./access.ts";
import { type BodyParts, bodyParts } from "./body.ts";
import { type CallParts, callParts } from "./calls.ts";
import { type ConversationParts, conversationParts } from "./conversation.ts";
import { type DiscoveryParts, discoveryParts } from "./discovery.ts";
import { type EventParts, eventParts } from "./events.ts";
import { type InvokeParts, invokeParts } from "./invoke.ts";
import { type ReplyParts, replyParts } from "./replies.ts";
import { type RouteParts, routeParts } from "./routes.ts";
import { createServer, type ServerParts, serverParts, type Transport } from "./server.ts";
import { type StateParts, stateParts } from "./state.ts";
import { type StreamParts, streamParts } from "./streams.ts";
import { type ToolParts, toolParts } from "./tools.ts";

export interface Settings {
  /** 0 takes any free port. Once the sidecar listens, it is the real one. */
  port: number;
  token: string;
  sessionId: string;
  /** The project folder. Without one, no discovery file is written. */
  cwd: string | undefined;
  heartbeatMs: number;
  /** How many calls may be in flight. */
  maxConcurrent: number;
  /** Tools beside the fixture tools. */
  tools: readonly ToolDefinition[];
  /** Whether the fixture tools are listed. */
  fixtures: boolean;
  /** Origins that get CORS beside the loopback ones. */
  corsOrigins: readonly string[];
  clock: Clock;
}

export interface Parts
  extends AccessParts,
    BodyParts,
    CallParts,
    ConversationParts,
    DiscoveryParts,
    EventParts,
    InvokeParts,
    ReplyParts,
    RouteParts,
    ServerParts,
    StateParts,
    StreamParts,
    ToolParts {}

/**
 * How parts reach each other. They look a part up each time they use it, so a replacement takes effect everywhere.
 * No part uses `this`: `{ ...original, method }` is a safe way to replace one method.
 */
export interface Context extends Parts, Transport {
  settings: Settings;
}

export type PartOverrides = { [Name in keyof Parts]?: (original: Parts[Name], context: Context) => Parts[Name] };

export function assemble(settings: Settings, layers: readonly PartOverrides[]): Context {
  const context = { settings } as Context;
  const parts: Parts = {
    ...accessParts(context),
    ...bodyParts(context),
    ...callParts(context),
    ...conversationParts(context),
    ...discoveryParts(context),
    ...eventParts(context),
    ...invokeParts(context),
    ...replyParts(context),
    ...routeParts(context),
    ...serverParts(context),
    ...stateParts(context),
    ...streamParts(context),
    ...toolParts(context),
  };
  Object.assign(context, parts);
  for (const layer of layers) {
    for (const name of Object.keys(layer) as (keyof Parts)[]) {
      if (!(name in parts)) throw new Error(`The sidecar has no part named ${name}`);
      replace(context, name, layer);
    }
  }
  return Object.assign(context, createServer(context));
}

function replace<Name extends keyof Parts>(context: Context, name: Name, layer: PartOverrides): void {
  const parts: Parts = context;
  const override = layer[name];
  if (override) parts[name] = override(parts[name], context);
}
