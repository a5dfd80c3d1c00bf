// A scenario file. The comments here are what editors show, through the generated schema.
import type { AdapterEmit, Part, ResultSummary, SystemNotice, ToolCaller } from "./conversation/contract.ts";

export const BUILT_IN_SCENARIOS = [
  "default",
  "empty",
  "busy",
  "approvals",
  "flaky-network",
  "huge",
  "showcase",
] as const;

export type BuiltInScenario = (typeof BUILT_IN_SCENARIOS)[number];

export const isBuiltIn = (name: unknown): name is BuiltInScenario => BUILT_IN_SCENARIOS.some((one) => one === name);

/** What the mock serves. It starts from nothing but the fixture tools, unless it `extends` another scenario. */
export interface Scenario {
  $schema?: string;
  description?: string;
  /**
   * The scenario to add to: a built-in one, or a file by its path from this one.
   * @TJS-type string
   * @examples ["default", "empty", "busy", "approvals", "flaky-network", "huge", "showcase"]
   */
  extends?: BuiltInScenario | (string & {});
  /** `false` leaves out the conformance-* tools. */
  fixtures?: boolean;
  /** `pi` makes it an error to set a state, or push an event, that does not have the shape that pi gives it. */
  shapes?: "pi";
  /** The state at the start. */
  state?: StatePatch;
  /** By name, in the order in which they are listed. */
  tools?: { [name: string]: ScenarioTool };
  /** The first rule that matches a call decides. With none, the call is allowed. */
  permissions?: PermissionRule[];
  timeline?: TimelineStep[];
  conversation?: ScenarioConversation;
  faults?: Faults;
  /** Large values. `{{values.0}}` in an outcome or a timeline step stands for the first. */
  values?: StoredValue[];
}

/**
 * @TJS-type integer
 * @minimum 0
 */
export type Index = number;

/** Either a `value`, or the `edits` that make one `from` an earlier entry. */
export interface StoredValue {
  value?: unknown;
  from?: Index;
  edits?: ValueEdit[];
}

/** With neither a `value` nor `pieces`, it removes the field. */
export interface ValueEdit {
  /** The field names and list indexes that lead to the place. */
  path: (string | number)[];
  value?: unknown;
  /** Makes the list or text at that place anew from these, in order. */
  pieces?: Piece[];
}

export interface Piece {
  /**
   * The old items or characters from the first index up to, but without, the second.
   * @minItems 2
   * @maxItems 2
   */
  keep?: Index[];
  add?: unknown[] | string;
}

/** Each key that is given replaces that part of the state whole. */
export interface StatePatch {
  workflow?: unknown;
  todos?: unknown;
  goal?: unknown;
  plan?: unknown;
  teammates?: unknown;
  swarm?: unknown;
  approvalMode?: string | null;
}

/**
 * @minimum 0
 * @maximum 2147483647
 */
export type Milliseconds = number;

/**
 * @TJS-type integer
 * @minimum 1
 */
export type Count = number;

export interface ScenarioEvent {
  /** @pattern ^[^\r\n]+$ */
  name: string;
  payload?: unknown;
}

export interface Effects {
  /** Set first. The usual events follow, unless `events` has a `state.changed` of its own. */
  state?: StatePatch;
  /** Sets `state` without its usual events. */
  quiet?: boolean;
  /** By `correlationId`, teammates to add to the state or replace in it, with no events. `null` removes one. */
  teammates?: { [correlationId: string]: unknown };
  /** Pushed in order. */
  events?: ScenarioEvent[];
}

export interface LaterStep extends Effects {
  /** Counted from the call's end. */
  afterMs: Milliseconds;
}

/**
 * Waits here until the control API releases this name.
 * @minLength 1
 */
export type HoldName = string;

export interface HoldPoint {
  hold: HoldName;
}

/** Text, or its pieces with `{hold: NAME}` between them. */
export type StreamedText = string | (string | HoldPoint)[];

/** What one call does: progress, delay, hold, effects, and then its result or error. `{{args.NAME}}` is filled in. */
export interface ToolOutcome extends Effects {
  /** Each becomes the `partial` of a `tool.progress`, but for `{hold: NAME}`, which waits there. */
  progress?: unknown[];
  /** The pause after each progress report. */
  progressIntervalMs?: Milliseconds;
  delayMs?: Milliseconds;
  hold?: HoldName;
  result?: { content?: unknown; details?: unknown; terminate?: boolean };
  /** Short for a result with one piece of text. */
  text?: string;
  error?: ScenarioError;
  /** What goes on after the call has ended. */
  later?: LaterStep[];
}

export interface ScenarioError {
  message?: string;
  /** By default `tool_error` for a tool, and `internal` for a route. */
  code?: string;
  /**
   * By default the one that the protocol gives the code, or 500.
   * @TJS-type integer
   * @minimum 400
   * @maximum 599
   */
  status?: number;
}

export interface ToolBehaviour extends ToolOutcome {
  /**
   * One outcome for each call in turn, and the last from then on.
   * @minItems 1
   */
  sequence?: ToolOutcome[];
}

export interface ToolCase extends ToolBehaviour {
  /** Matches arguments that hold at least these values. */
  when?: Record<string, unknown>;
  /** Matches exactly these arguments. */
  args?: Record<string, unknown>;
}

export interface ScenarioTool extends ToolBehaviour {
  description?: string;
  /** A JSON Schema for the arguments. By default any object will do. */
  parameters?: unknown;
  /** `true` by default. */
  guiCallable?: boolean;
  /** `true` by default. */
  mutating?: boolean;
  owner?: string;
  sourceInfo?: unknown;
  /** The first case that matches is played. With none, the tool's own outcome is. */
  cases?: ToolCase[];
}

export interface PermissionRule {
  /** A tool's name. `*` stands for any text. */
  tool: string;
  /** Matches arguments that hold at least these values. */
  when?: Record<string, unknown>;
  /** `ask` waits for an answer through the control API. */
  action: "allow" | "deny" | "ask";
  /** The `error` of a denial. */
  reason?: string;
}

export interface TimelineStep extends Effects {
  /** When it happens, counted from the scenario's start. By default `everyMs`, or at once. */
  atMs?: Milliseconds;
  /**
   * Repeats it. `{{count}}` is filled in with 1, 2, 3 and so on.
   * @minimum 1
   * @maximum 2147483647
   */
  everyMs?: number;
  /** How often in all. By default for ever. */
  times?: Count;
  /** Played in the conversation. */
  say?: ReplyStep[];
  /** Replaces the faults in force. */
  faults?: Faults;
  disrupt?: Disruption;
}

export interface ScenarioConversation {
  /** What has been said already. */
  history?: AdapterEmit[];
  /** The first that matches a message is played. `{{text}}` is filled in with the message, and `{{count}}` with its number. */
  replies?: ScenarioReply[];
  /** The pause between previews: 25 by default. */
  tokenMs?: Milliseconds;
}

export interface ScenarioReply {
  /** Matches a message that holds this text, in any letter case. Without it, every message matches. */
  when?: string;
  steps: ReplyStep[];
}

/** One thing that the agent does. A step has exactly one of these fields. */
export interface ReplyStep {
  /** Previewed word by word, and then a turn. */
  text?: StreamedText;
  /** Previewed word by word, and then a turn. */
  reasoning?: StreamedText;
  /** A tool card that moves through its states. */
  tool?: ReplyTool;
  /** A turn of any parts. */
  parts?: Part[];
  /** Its `id` and `at` are filled in. */
  notice?: { kind: SystemNotice["kind"]; [field: string]: unknown };
  /** Sent exactly as written. */
  emit?: AdapterEmit;
  /** A saved stream to play: JSON Lines, a JSON array or an SSE capture, by its path from this file. */
  play?: string;
  pauseMs?: Milliseconds;
  hold?: HoldName;
  /** Without one, a reply ends in `success`. */
  result?: ResultSummary;
}

export interface ReplyTool {
  name: string;
  input?: unknown;
  output?: unknown;
  /** Ends the call in the state `error`. */
  error?: string;
  /** Passes through `approval-pending`. `ask` waits for an answer through the control API. */
  approval?: "allow" | "deny" | "ask";
  /** How long it runs. */
  durationMs?: Milliseconds;
  /** Keeps it running until the control API releases this name. */
  hold?: HoldName;
  caller?: ToolCaller;
  mcpServer?: string;
  skill?: { skillName: string; body?: string };
  subagent?: { description: string; steps: ReplyStep[]; status?: "completed" | "failed" | "stopped" };
}

/** An error, a dropped connection or a delay. */
export interface RouteFault extends ScenarioError {
  /**
   * A path, with or without its method, as in `POST /tools/*`. `*` stands for any text.
   * @pattern ^([A-Z]+ )?[/*]
   */
  route: string;
  /** How many requests it hits. By default all of them. */
  times?: Count;
  /** The request waits this long. With no `code`, `status`, `message` or `drop`, it is then served. */
  delayMs?: Milliseconds;
  /** Breaks the connection, in place of an error. The request has no effect. */
  drop?: boolean;
}

/** Faults that stay on until they are turned off. */
export interface Faults {
  /** Every request waits this long. */
  latencyMs?: Milliseconds;
  errors?: RouteFault[];
  /** Calls and state answer 503 `no_context`. */
  noSession?: boolean;
  /**
   * Each stream drops after this many events. 0 is off.
   * @TJS-type integer
   * @minimum 0
   */
  dropStreamsAfter?: number;
  /** The drops of `dropStreamsAfter` come in the middle of the next event. Alone, it lets one event through first. */
  dropMidEvent?: boolean;
  /** Streams stay open and carry nothing, not even a heartbeat. */
  silentStreams?: boolean;
  /** Streams and replies arrive in pieces that end inside a multi-byte character. */
  splitCharacters?: boolean;
  /** Lines of a stream end in CRLF. */
  crlf?: boolean;
  /** Each event's JSON is spread over several `data` lines. */
  multilineData?: boolean;
  /** The discovery file names a sidecar that is gone. */
  staleDiscovery?: boolean;
  /** Every turn is sent twice. */
  duplicateTurns?: boolean;
  /** Every other turn arrives after the next one. */
  lateTurns?: boolean;
}

/** A fault that happens once. */
export type Disruption = "drop-streams" | "cut-streams" | "evict-events" | "drop-calls" | "restart";
