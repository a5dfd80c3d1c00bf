import type { StreamEvent } from "../specs/conversation/contract.ts";
import { DEFAULT_HEARTBEAT_MS, type Subsystem } from "../specs/protocol/constants.ts";
import type { GuiStateSnapshot } from "../specs/protocol/contract.ts";
import type { CancelResult, Health, InvokeRequest, ToolView } from "../specs/protocol/wire.ts";
import { type ConversationOptions, followConversation } from "./conversation.ts";
import { discoverer } from "./discovery.ts";
import { endpointAt } from "./endpoint.ts";
import { type EventOptions, followEvents, followRoute, type RouteOptions } from "./events.ts";
import { type Link, request } from "./exchange.ts";
import { type InvokeOptions, invoke } from "./invoke.ts";
import type { Backoff } from "./reconnect.ts";
import { followState, type StateOptions } from "./state.ts";

export type Target =
  /** The token may be in the URL, as `?session=`. */
  | { url: string | URL; token?: string }
  /** Node only: a project folder or its `gui.json`. */
  | { discovery: string };

export interface ClientOptions {
  /** What the sidecar is set to. A stream that is silent for two heartbeats and a second is opened again. */
  heartbeatMs?: number;
  /** The limit for every request but a tool call; 0 sets none. */
  requestTimeoutMs?: number;
  /** The wait before a stream is opened again doubles from `minMs` to `maxMs`. */
  backoff?: Partial<Backoff>;
  fetch?: typeof fetch;
}

export interface RequestOptions {
  signal?: AbortSignal;
}

export type UclClient = ReturnType<typeof createClient>;

/** Sends nothing until a method is called, and holds nothing that needs closing. */
export function createClient(options: Target & ClientOptions) {
  const { heartbeatMs = DEFAULT_HEARTBEAT_MS, requestTimeoutMs = 30_000, fetch = globalThis.fetch } = options;
  const locate = locator(options);
  const link = async (signal?: AbortSignal): Promise<Link> => ({
    ...(await locate()),
    fetch,
    signal,
    patienceMs: requestTimeoutMs,
    silenceMs: 2 * heartbeatMs + 1000,
  });
  const connector = { link, backoff: { minMs: 250, maxMs: 5000, ...options.backoff } };
  const get = async <T>(path: string, { signal }: RequestOptions = {}) => request<T>(await link(signal), path);
  const post = async <T>(path: string, body: object = {}, { signal }: RequestOptions = {}) =>
    request<T>(await link(signal), path, body);

  return {
    health: (options?: RequestOptions) => get<Health>("/health", options),
    tools: (options?: RequestOptions) => get<ToolView[]>("/tools", options),
    state: (options?: RequestOptions) => get<GuiStateSnapshot>("/state", options),
    /** The value itself, without the wrapper that it travels in. */
    subsystem: async (name: Subsystem, options?: RequestOptions) =>
      (await get<Record<Subsystem, unknown>>(`/state/${encodeURIComponent(name)}`, options))[name],
    invoke: async (name: string, args?: InvokeRequest["args"], options: InvokeOptions = {}) =>
      invoke(await link(), name, args, options),
    cancel: (invokeId: string, options?: RequestOptions) => post<CancelResult>("/cancel", { invokeId }, options),
    conversation: (options?: RequestOptions) => get<StreamEvent[]>("/conversation", options),
    /** Only the mock has this route. */
    sendMessage: (text: string, options?: RequestOptions) => post("/conversation/messages", { text }, options),
    followEvents: (options: EventOptions) => followEvents(connector, options),
    followState: (options: StateOptions) => followState(connector, options),
    followConversation: (options: ConversationOptions) => followConversation(connector, options),
    // For the routes that a sidecar adds.
    get,
    post,
    follow: (path: string, options: RouteOptions) => followRoute(connector, path, options),
  };
}

function locator(target: Target) {
  if ("discovery" in target) return discoverer(target.discovery);
  const endpoint = endpointAt(target.url, target.token);
  return async () => endpoint;
}
