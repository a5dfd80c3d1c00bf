// The UCL contract, with the names and shapes that its owners publish. wire.ts adds what it leaves out.

/** The wrapper of every JSON reply. */
export type GuiEnvelope<T> = { ok: true; result: T } | { ok: false; error: string; code?: string };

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
