export { type ClientOptions, createClient, type RequestOptions, type Target, type UclClient } from "./client.ts";
export type { ConversationOptions } from "./conversation.ts";
export { UclError, type UclErrorCode } from "./error.ts";
export { type EventOptions, isEvent, type KnownEvents, type RouteOptions, type SidecarEvent } from "./events.ts";
export type { InvokeOptions } from "./invoke.ts";
export type { FollowOptions, StreamStatus } from "./reconnect.ts";
export type { StateOptions } from "./state.ts";
