import type { StateChangedEvent, ToolInvokedEvent, ToolProgressEvent } from "../protocol/wire.ts";
import type { PiApprovalMode, PiGoal, PiTodo } from "./state.ts";

/** The data of each event that pi sends, by the event's name. */
export interface PiEvents {
  /** Never sent for teammates, the swarm or the plan's text. */
  "state.changed": PiStateChanged;
  /** Sent only when an id, status, subject or summary has changed. */
  "todo.updated": PiTodoUpdated;
  "goal.changed": PiGoal | null;
  "plan.mode": PiPlanMode;
  "run.transition": PiRunTransition;
  "teammate.started": PiTeammateStarted;
  "teammate.progress": PiTeammateProgress;
  "teammate.complete": PiTeammateComplete;
  "tool.progress": ToolProgressEvent;
  "tool.invoked": ToolInvokedEvent;
  "server-close": PiServerClose;
}

/** Its hints are the names of events, such as `todo.updated`, and not keys of the state. */
export interface PiStateChanged extends StateChangedEvent {
  /** Beside the hint `run.transition`. */
  runId?: string;
  /** Beside the hint `knowledge`. */
  at?: number;
}

export interface PiTodoUpdated {
  count: number;
  tasks: PiTodo[];
}

export interface PiPlanMode {
  mode: PiApprovalMode;
  isPlanMode: boolean;
}

export interface PiRunTransition {
  runId: string;
  /** A run's status. A new run may have had none. */
  from?: string | null;
  to: string;
  command: string;
}

export interface PiTeammateStarted {
  correlationId: string;
  agent: string;
  name?: string;
  /** The `toolCallId` of the call that started it. */
  id?: string;
  status: string;
  startedAt: number;
  phase?: string;
}

/** How far one task of a teammate call has got. */
export interface PiProgress {
  agent: string;
  name?: string;
  correlationId: string;
  taskIndex: number;
  /** The `taskIndex` of each task that it waits for. */
  dependencies: number[];
  status: "pending" | "running" | "retrying" | "completed" | "failed" | "terminated";
  phase?: string;
  /** An ISO 8601 time. */
  startedAt?: string;
  /** An ISO 8601 time. */
  completedAt?: string;
  recentTools?: { name: string; status: string }[];
  toolCount?: number;
  tokens?: number;
  durationMs?: number;
  lastActivityAt?: number;
  lastMessage?: string;
  error?: string;
}

/** `isSend` and `isInteraction` tell the three forms apart. */
export type PiTeammateProgress = PiTeammateReport | PiTeammateMessage | PiTeammateInteraction;

export interface PiTeammateReport extends PiProgress {
  isSend?: false;
  isInteraction?: false;
  taskCorrelationId: string;
  /** Every task of the call. */
  progress: PiProgress[];
}

export interface PiTeammateMessage {
  isSend: true;
  isInteraction?: false;
  to: string;
  mode: string;
  message: string;
}

export interface PiTeammateInteraction {
  isSend?: false;
  isInteraction: true;
  interaction: unknown;
  requestId: string;
}

export interface PiTeammateComplete {
  correlationId: string;
  agent: string;
  exitCode: number;
  durationMs: number;
  cancelled?: boolean;
  structuredResults?: { correlationId: string; agent: string; output?: unknown }[];
}

export interface PiServerClose {
  reason: "session-shutdown" | "session-restart" | "stale-startup";
}
