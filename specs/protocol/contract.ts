// The UCL contract, with the names and shapes that its owners publish. wire.ts adds what it leaves out.
import type { IncomingMessage } from "node:http";

/** The wrapper of every JSON reply. */
export type GuiEnvelope<T> = { ok: true; result: T } | { ok: false; error: string; code?: string };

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

/** The content of `.workflow/gui.json`, through which a GUI finds a sidecar. */
export interface GuiDiscoveryFile {
  version: 1;
  /**
   * Names one start of a sidecar, which removes the file only while it still holds this value.
   * @minLength 1
   */
  ownerToken: string;
  /**
   * @TJS-type integer
   * @minimum 1
   * @maximum 65535
   */
  port: number;
  /** @minLength 1 */
  token: string;
  sessionId: string;
  /** `http://127.0.0.1:PORT/?session=TOKEN` */
  url: string;
  /** `http://127.0.0.1:PORT/events?session=TOKEN` */
  eventsUrl: string;
  /**
   * @TJS-type integer
   * @minimum 1
   */
  pid: number;
  startedAt: string;
}

export const GUI_DISCOVERY_FILENAME = "gui.json";

/** Decides whether a call may run. It may edit `input`; it allows the call by resolving to `undefined`. */
export interface GuiPermissionGateway {
  authorize(
    toolName: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<{ block: true; reason: string } | undefined>;
  /** The approval mode now in force. */
  mode(): string;
}

/** The result of `GET /state`. A subsystem with no value is `null`, never left out. */
export interface GuiStateSnapshot {
  workflow: unknown;
  todos: unknown;
  goal: unknown;
  plan: unknown;
  teammates: unknown;
  swarm: unknown;
  approvalMode: string | null;
  sessionId: string | null;
}

/** A call's result as the contract declares it. `InvokeResult` is what travels. */
export interface GuiInvokeResult {
  toolCallId: string;
  content: unknown;
  details: unknown;
  terminate?: boolean;
}
