// The part of the contract that only a sidecar's host sees. It is apart so that a GUI's types need none of Node's.
import type { IncomingMessage } from "node:http";

/** What a route handler is given. */
export interface GuiRequest {
  /** The values of the pattern's `:name` segments. */
  params: Record<string, string>;
  query: URLSearchParams;
  /** Only on a POST. */
  body?: Record<string, unknown>;
  raw: IncomingMessage;
}

/** What a route handler returns. Setting `error` makes the reply a failure. */
export interface GuiRouteResult {
  /** Left out, it is 200, or 400 beside an `error`. */
  status?: number;
  result?: unknown;
  error?: string;
  code?: string;
}

export type GuiRouteHandler = (req: GuiRequest) => Promise<GuiRouteResult> | GuiRouteResult;

export type GuiHttpMethod = "GET" | "POST";

/** How a host configures its sidecar. */
export interface GuiServerOptions {
  sessionId: string;
  /** The project folder, which holds `.workflow`. */
  cwd: string;
  /** Any free port when 0 or left out. */
  port?: number;
  /** Random when left out. */
  token?: string;
  /** Where to publish in place of `<cwd>/.workflow`. */
  discoveryDir?: string;
  /** `false` publishes no discovery file. */
  writeDiscovery?: boolean;
  /** 15,000 when left out. */
  heartbeatMs?: number;
  /** The size limit of the replay log, for tests. */
  eventLogMaxBytes?: number;
  /** Supplies further fields for `/health`. */
  getHealth?: () => Record<string, unknown> | Promise<Record<string, unknown>>;
}

/** A running sidecar, as its host sees it. */
export interface GuiServerHandle {
  /** Carries the token as `?session=`. */
  url: string;
  port: number;
  /** Always 127.0.0.1. */
  address: string;
  token: string;
  sessionId: string;
  discoveryPath?: string;
  /** Call it once the routes answer. */
  publishDiscovery: (isCurrent?: () => boolean) => Promise<boolean>;
  close: (reason?: string) => void;
  /** The handler runs during `close`. The returned function removes it. */
  onClose: (handler: (reason: string) => void) => () => void;
  /** Sends an event to every open stream. */
  pushEvent: (name: string, payload: unknown) => void;
  registerRoute: (method: GuiHttpMethod, pattern: string, handler: GuiRouteHandler) => void;
  sseClientCount: () => number;
}
