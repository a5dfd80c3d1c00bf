// What travels over HTTP and the contract leaves out or declares otherwise.
import type { GuiEnvelope } from "./contract.ts";

/** Any JSON reply. */
export type Envelope = GuiEnvelope<unknown>;

/** The result of `GET /health`. */
export interface Health {
  healthy: true;
  sessionId: string;
  [extra: string]: unknown;
}

/** One entry of `GET /tools`. */
export interface ToolView {
  /** @minLength 1 */
  name: string;
  description: string;
  /** A JSON Schema for the call's `args`. */
  parameters: unknown;
  sourceInfo?: unknown;
  guiCallable: boolean;
  mutating: boolean;
  owner: string;
}

/** The result of `GET /tools`. */
export type ToolList = ToolView[];

/** The body of `POST /tools/:name`. */
export interface InvokeRequest {
  args?: { [name: string]: unknown };
  /** The caller's name for this call, by which it can cancel it. */
  invokeId?: string;
  /** 0 sets no limit. */
  timeoutMs?: number;
  token?: string;
}

/**
 * The result of `POST /tools/:name`. It differs from the contract's `GuiInvokeResult` in two ways: it always has an
 * `invokeId`, and it lacks `details` when the tool gave none.
 */
export interface InvokeResult {
  /** @minLength 1 */
  toolCallId: string;
  /** @minLength 1 */
  invokeId: string;
  content: unknown;
  details?: unknown;
  terminate?: boolean;
}

/** The body of `POST /cancel`. */
export interface CancelRequest {
  invokeId: string;
  token?: string;
}

/** The result of `POST /cancel`. */
export interface CancelResult {
  cancelled: true;
  invokeId: string;
}

/** The result of `GET /state/:sub`, which has only the key that was asked for. */
export interface SubsystemResult {
  workflow?: unknown;
  todos?: unknown;
  goal?: unknown;
  plan?: unknown;
  teammates?: unknown;
  swarm?: unknown;
}

/** The body of `POST /conversation/messages`. */
export interface MessageRequest {
  /** @pattern \S */
  text: string;
  token?: string;
}

/** The result of `POST /conversation/messages`. */
export interface MessageResult {
  /** The `id` of the user's turn. */
  turnId: string;
}

/** The data of `tool.invoked`, which ends every call that began executing. */
export interface ToolInvokedEvent {
  toolCallId: string;
  invokeId: string;
  name: string;
  ok: boolean;
  cancelled: boolean;
}

/** The data of `tool.progress`. */
export interface ToolProgressEvent {
  toolCallId: string;
  invokeId: string;
  name: string;
  partial: unknown;
}

/** The data of `state.changed`. Every field is a hint: a client reads the state again whatever it holds. */
export interface StateChangedEvent {
  revision?: number;
  subsystems?: string[];
  subsystem?: string;
}

/** The data of `server-close`, the last event of a graceful stop. */
export interface ServerCloseEvent {
  reason: string;
}
