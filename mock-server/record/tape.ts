// What the recorder saw, before any of it is made sense of. Times are in milliseconds from the start.
import type { Effects, ToolOutcome } from "../../specs/scenario.ts";
import type { JsonObject } from "../core/json.ts";

/** An event other than a call's own, or a change of state. */
export interface Effect extends Effects {
  at: number;
  /** The correlation ids of the teammate that it is about: its own first. */
  about?: string[];
  /** The `toolCallId` that it names. */
  callId?: unknown;
  /** It tells of a message to that teammate. */
  isSend?: boolean;
}

/** The `tool.progress` and `tool.invoked` events with one `toolCallId`. */
export interface Run {
  name: unknown;
  invokeId: unknown;
  firstAt: number;
  progress: { at: number; partial: unknown }[];
  end?: { at: number; ok: unknown };
}

export interface TapedCall {
  name: string;
  args: JsonObject;
  /** As the request gave it. */
  invokeId: unknown;
  startedAt: number;
  /** Absent while the call runs. */
  endedAt?: number;
  /** When the proxy began the read of the state after which it let the reply pass. */
  repliedAt?: number;
  /** Absent if the caller or the sidecar left first. */
  ending?: Pick<ToolOutcome, "result" | "error">;
  toolCallId?: unknown;
  run?: Run;
  /** The state after it has been read. */
  isComplete?: boolean;
}

export function wasCutShort({ ending }: TapedCall): boolean {
  return !ending || ending.error?.code === "cancelled";
}
