// The conversation format's types, with the names and shapes that its owners publish.

export type ToolCaller = "model" | "server-tool" | "mcp" | "subagent";

export type ToolState = "pending" | "approval-pending" | "approval-denied" | "running" | "success" | "error";

export type SubagentStatus = "running" | "completed" | "failed" | "stopped";

/** The work of an agent that a tool call started, with a transcript of its own. */
export type SubagentRecord = {
  taskId: string;
  description: string;
  progress: string[];
  status: SubagentStatus;
  usage?: { totalTokens?: number; toolUses?: number; durationMs?: number };
  transcript: Turn[];
};

export type SkillRecord = { skillName: string; body?: string };

export type ToolCall = {
  toolCallId: string;
  name: string;
  caller: ToolCaller;
  /** Which agent made the call, so that a UI can label it. */
  provider?: "claude-code" | "openclaw" | "codex" | "hermes";
  mcpServer?: string;
  state: ToolState;
  input: unknown;
  output?: unknown;
  errorText?: string;
  sidecar?: Record<string, unknown>;
  subagent?: SubagentRecord;
  skill?: SkillRecord;
};

export type Citation = { url?: string; title?: string; quote?: string };

/** One piece of a turn. Reasoning that is `redacted` has empty text. */
export type Part =
  | { type: "text"; text: string; citations?: Citation[] }
  | { type: "reasoning"; text: string; redacted?: boolean; signature?: string; durationMs?: number }
  | { type: "tool-call"; call: ToolCall }
  | { type: "file"; mediaType: string; url: string; filename?: string }
  | { type: "source-url"; url: string; title?: string; sourceId: string }
  | { type: "source-document"; mediaType: string; title: string; sourceId: string }
  | { type: "data"; name: string; data: unknown };

export type SyntheticTurnReason =
  "skill-body" | "system-reminder" | "hook-output" | "slash-command" | "interrupt" | "other";

/** What brought a turn about. UIs do not show `synthetic` ones. */
export type TurnOrigin =
  | { kind: "user-input" }
  | { kind: "tool-return"; toolCallId: string }
  | { kind: "synthetic"; reason: SyntheticTurnReason }
  | { kind: "notification" }
  | { kind: "subagent-prompt"; parentToolCallId: string }
  | { kind: "inter-session" }
  | { kind: "replay" };

export type TurnMeta = {
  model?: string;
  provider?: string;
  stopReason?: string;
  durationMs?: number;
  usage?: { inputTokens?: number; outputTokens?: number; totalTokens?: number; costUsd?: number };
  /** The `messageId` of the preview that this turn takes the place of. */
  apiMessageId?: string;
};

export type Turn = {
  id: string;
  role: "user" | "assistant";
  origin: TurnOrigin;
  parentTaskId?: string;
  parts: Part[];
  timestamp?: string;
  /** Where the turn belongs in the transcript. It counts only when the turn's id first arrives. */
  seq?: number;
  meta?: TurnMeta;
};

export type McpServerInfo = { name: string; status: string };
export type PluginInfo = { name: string; path: string };

export type SessionSnapshot = {
  sessionId: string;
  model?: string;
  cwd?: string;
  permissionMode?: string;
  tools: string[];
  mcpServers: McpServerInfo[];
  plugins: PluginInfo[];
  skills: string[];
  slashCommands: string[];
  agents: string[];
  updatedAt: string;
};

export type SystemNotice =
  | { id: string; kind: "rate-limit"; at: string; info?: unknown }
  | { id: string; kind: "api-retry"; at: string; attempt: number; maxRetries: number; delayMs: number; error?: string }
  | { id: string; kind: "compact"; at: string; metadata?: unknown }
  | { id: string; kind: "model-change"; at: string; model: string; prev?: string }
  | {
      id: string;
      kind: "hook";
      at: string;
      hookId: string;
      hookName: string;
      event: string;
      status: "started" | "progress" | "response";
      output?: string;
      exitCode?: number;
      outcome?: "success" | "error" | "cancelled";
    }
  | { id: string; kind: "session-state"; at: string; state: "idle" | "running" | "requires-action" }
  | { id: string; kind: "files-persisted"; at: string; files: string[]; failed: { filename: string; error: string }[] }
  | { id: string; kind: "elicitation"; at: string; server: string; elicitationId: string };

export type ResultSummary = {
  subtype:
    | "success"
    | "error_during_execution"
    | "error_max_turns"
    | "error_max_budget_usd"
    | "error_max_structured_output_retries";
  cost?: number;
  turns?: number;
  durationMs?: number;
};

/** What is stored and replayed. Turns and notices upsert by id; a snapshot or a result replaces the last one whole. */
export type StreamEvent =
  | { kind: "snapshot"; snapshot: SessionSnapshot }
  | { kind: "turn"; turn: Turn }
  | { kind: "notice"; notice: SystemNotice }
  | { kind: "result"; result: ResultSummary };

/** `text` is all of the block so far, so a lost frame does no harm. */
export type PreviewBlock = { index: number; kind: "text" | "reasoning"; text: string };

/** A message that is still being written. It is never stored, and never enters a `ViewState`. */
export type StreamPreview = {
  messageId: string;
  /** The tool call whose subagent is writing, or `null` for the main agent. */
  parentToolUseId: string | null;
  blocks: PreviewBlock[];
};

/** All that an adapter sends: stored events and previews. */
export type AdapterEmit = StreamEvent | { kind: "preview"; preview: StreamPreview };

/** The fold of a stream, from which a UI draws. */
export type ViewState = {
  snapshot?: SessionSnapshot;
  turns: Turn[];
  notices: SystemNotice[];
  result?: ResultSummary;
};
