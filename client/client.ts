import type { StreamEvent } from "../specs/conversation/contract.ts";
import type { Subsystem } from "../specs/protocol/constants.ts";
import type { GuiStateSnapshot } from "../specs/protocol/contract.ts";
import type { CancelResult, Health, InvokeRequest, MessageResult, ToolView } from "../specs/protocol/wire.ts";
import type { AnyTools, Whole } from "../specs/typing.ts";
import { type CallsOptions, followCalls, OwnCalls } from "./calls.ts";
import { type ClientOptions, createConnector, type Target } from "./connector.ts";
import { CONVERSATION_FEED, type ConversationOptions } from "./conversation.ts";
import { EVENT_FEED } from "./event-log.ts";
import { type EventOptions, type EventsOf, followEvents, type ProgressOf, type TypedEvent } from "./events.ts";
import { request } from "./exchange.ts";
import { type Invoke, type InvokeOptions, invoke, newInvokeId, withProgress } from "./invoke.ts";
import { type Carried, followRoute, type RouteOptions, routeFeed } from "./route.ts";
import { type SharedStream, shareStream } from "./shared-stream.ts";
import { followValue, STATE, type StateOptions, TOOLS, type ToolsOptions } from "./state.ts";

export interface RequestOptions {
  signal?: AbortSignal;
}

export type UclClient<
  State extends object = GuiStateSnapshot,
  Events extends object = EventsOf<State>,
  Tools extends object = AnyTools,
> = ReturnType<typeof createClient<State, Events, Tools>>;

/**
 * Sends nothing until a method is called, and holds nothing that needs closing. `State` types the state, `Events` maps
 * the names of events to their data, and `Tools` those of tools to their arguments. None is checked at run time.
 */
export function createClient<
  State extends object = GuiStateSnapshot,
  Events extends object = EventsOf<State>,
  Tools extends object = AnyTools,
>(options: Target & ClientOptions) {
  const connector = createConnector(options);
  const events = shareStream(connector, EVENT_FEED);
  const conversation = shareStream(connector, CONVERSATION_FEED);
  const routes = new Map<string, SharedStream<Carried>>();
  const ownCalls = new OwnCalls();
  const get = async <T>(path: string, { signal }: RequestOptions = {}) =>
    request<T>(await connector.link(signal), path);
  const post = async <T>(path: string, body: object = {}, { signal }: RequestOptions = {}) =>
    request<T>(await connector.link(signal), path, body);

  function call(name: string, args?: InvokeRequest["args"], options: InvokeOptions<ProgressOf<Events>> = {}) {
    const { invokeId = newInvokeId() } = options;
    const named = { ...options, invokeId };
    const send = async () => invoke(await connector.linkForCall(), name, args, named);
    return ownCalls.track({ invokeId, name }, () =>
      options.onProgress ? withProgress(connector.clock, events, named, send) : send(),
    );
  }

  function follow(path: string, options: RouteOptions) {
    const route = routes.get(path) ?? shareStream(connector, routeFeed(path));
    routes.set(path, route);
    return followRoute(route, options);
  }

  return {
    health: (options?: RequestOptions) => get<Health>("/health", options),
    tools: (options?: RequestOptions) => get<ToolView[]>("/tools", options),
    state: (options?: RequestOptions) => get<Whole<State>>("/state", options),
    /** The value itself, without the wrapper that it travels in. */
    subsystem: async <Name extends Subsystem>(name: Name, options?: RequestOptions) =>
      (await get<Whole<State>>(`/state/${encodeURIComponent(name)}`, options))[name],
    invoke: call as Invoke<Tools, ProgressOf<Events>>,
    cancel: (invokeId: string, options?: RequestOptions) => post<CancelResult>("/cancel", { invokeId }, options),
    conversation: (options?: RequestOptions) => get<StreamEvent[]>("/conversation", options),
    /** Not every sidecar has this route. */
    sendMessage: (text: string, options?: RequestOptions) =>
      post<MessageResult>("/conversation/messages", { text }, options),
    followEvents: (options: EventOptions<TypedEvent<Events>>) => followEvents(events, options),
    followState: (options: StateOptions<Whole<State>>) =>
      followValue(connector, events, STATE, options, options.onState),
    followTools: (options: ToolsOptions) => followValue(connector, events, TOOLS, options, options.onTools),
    followCalls: (options: CallsOptions<ProgressOf<Events>>) => followCalls(connector, events, ownCalls, options),
    followConversation: (options: ConversationOptions) => conversation(options, (live) => options.onChange(live)),
    // For the routes that a sidecar adds.
    get,
    post,
    follow,
  };
}
