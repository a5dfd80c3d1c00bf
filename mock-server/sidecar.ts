// A correct sidecar. Scenarios, faults, `--like pi` and the faulty sidecars all come from replacing its parts.
import { randomUUID } from "node:crypto";
import { DEFAULT_HEARTBEAT_MS } from "../specs/protocol/constants.ts";
import { systemClock } from "./clock.ts";
import { newToken } from "./ids.ts";
import { assemble, type Context, type PartOverrides, type Settings } from "./parts/index.ts";
import { listen } from "./parts/server.ts";

export type { Call, Ending } from "./parts/calls.ts";
export type { SseEvent } from "./parts/events.ts";
export type { Context, PartOverrides, Parts } from "./parts/index.ts";
export type { Outcome, Reply } from "./parts/replies.ts";
export type { Stream } from "./parts/streams.ts";
export { isRefusal, Refusal } from "./refusal.ts";

export interface SidecarOptions extends Partial<Settings> {
  /** Parts to replace or wrap. In a list, each set wraps the ones before it. */
  parts?: PartOverrides | PartOverrides[];
}

export interface Sidecar extends Pick<Context, "pushEvent" | "state" | "conversation"> {
  /** `http://127.0.0.1:PORT/?session=TOKEN` */
  url: string;
  /** `http://127.0.0.1:PORT` */
  origin: string;
  port: number;
  token: string;
  sessionId: string;
  discoveryPath: string | undefined;
  context: Context;
  /** Stops gracefully. Calling it again waits for the same stop. */
  close(reason?: string): Promise<void>;
}

export async function startSidecar(options: SidecarOptions = {}): Promise<Sidecar> {
  const settings: Settings = {
    port: options.port ?? 0,
    token: options.token ?? newToken(),
    sessionId: options.sessionId ?? randomUUID(),
    cwd: options.cwd,
    heartbeatMs: options.heartbeatMs ?? DEFAULT_HEARTBEAT_MS,
    maxConcurrent: options.maxConcurrent ?? 16,
    tools: options.tools ?? [],
    fixtures: options.fixtures ?? true,
    corsOrigins: options.corsOrigins ?? [],
    clock: options.clock ?? systemClock,
  };
  const context = assemble(settings, [options.parts ?? []].flat());
  // Asked before listening: on a fixed port, a stale file would otherwise lead to this very sidecar.
  await context.discovery.checkVacant();
  context.prepare();
  settings.port = await listen(context);
  try {
    await context.discovery.publish(context.discoveryFile());
  } catch (error) {
    context.server.close().closeAllConnections();
    throw error;
  }

  let closing: Promise<void> | undefined;
  const { port, token, sessionId } = settings;
  const origin = `http://127.0.0.1:${port}`;
  return {
    url: `${origin}/?session=${encodeURIComponent(token)}`,
    origin,
    port,
    token,
    sessionId,
    discoveryPath: context.discovery.path,
    context,
    state: context.state,
    conversation: context.conversation,
    pushEvent: context.pushEvent,
    close: (reason = "shutdown") => (closing ??= context.shutdown(reason)),
  };
}
