// The mock lists these schemas as its tools' `parameters`, so each takes and refuses what pi's own does.
import type { PiSkill, PiTodoStatus } from "./state.ts";

/** The `args` of each tool that pi lets a GUI call, by the tool's name. */
export interface PiToolArgs {
  todo: PiTodoArgs;
  goal: PiGoalArgs;
  "plan-enter": PiNoArgs;
  "plan-update": PiPlanUpdateArgs;
  "plan-review": PiNoArgs;
  "plan-confirm": PiNoArgs;
  "plan-exit": PiNoArgs;
  "plan-status": PiNoArgs;
  teammate: PiTeammateArgs;
  "teammate-send": PiTeammateSendArgs;
  "teammate-list": PiTeammateListArgs;
  observe: PiObserveArgs;
  "ask-user-question": PiAskArgs;
  "run-control": PiRunControlArgs;
  maestro: PiMaestroArgs;
  resource: PiResourceArgs;
  conflict: PiConflictArgs;
}

/** @minLength 1 */
type Text = string;

/**
 * @TJS-type integer
 * @minimum 1
 */
type Positive = number;

/**
 * @TJS-type integer
 * @minimum 0
 */
type Index = number;

/** @items {"type": "integer", "minimum": 0} */
type Indexes = number[];

/**
 * @minItems 1
 * @items {"type": "string", "minLength": 1}
 */
type Texts = string[];

/**
 * @maxItems 5
 * @items {"type": "string", "maxLength": 500}
 */
type Criteria = string[];

export type PiNoArgs = Record<string, unknown>;

export type PiTodoArgs = {
  action: "create" | "update" | "list" | "get" | "delete" | "clear" | "next";
  id?: string;
  subject?: Text;
  description?: string;
  status?: PiTodoStatus;
  /** The ids of the todos that must be completed first. */
  blockedBy?: string[];
  context?: string;
  skills?: SkillArgs[];
  summary?: string;
  assignee?: string;
  goalId?: string;
  planHandoffKey?: string;
  /**
   * The fields that `update` changes. By default, all that are given.
   * @uniqueItems true
   */
  updateFields?: TodoField[];
  /**
   * Creates several at once.
   * @minItems 1
   */
  tasks?: PiNewTodo[];
  /** @additionalProperties false */
  filter?: { status?: PiTodoStatus; memberId?: string };
};

type TodoField =
  "subject" | "description" | "status" | "blockedBy" | "context" | "skills" | "summary" | "assignee" | "goalId";

/** @additionalProperties false */
type SkillArgs = { name: Text; role: PiSkill["role"]; args?: string };

/** @additionalProperties false */
export type PiNewTodo = {
  subject: Text;
  description?: string;
  context?: string;
  skills?: SkillArgs[];
  assignee?: string;
  /** Places in `tasks`, counted from 0. */
  blockedBy?: Indexes;
  goalId?: string;
};

/** @additionalProperties false */
export type PiGoalArgs = {
  action: "get" | "create" | "update" | "complete";
  objective?: string;
  summary?: string;
  /** A number of tokens, such as 5000 or 10k. */
  tokenBudget?: string;
  planHandoffKey?: string;
  acceptance?: Criteria;
};

export type PiPlanUpdateArgs = { markdown: string; expectedRevision?: Index };

/** What a teammate call sets for all its tasks, and a task for itself. */
interface TaskSettings {
  agent?: string;
  /**
   * @minLength 1
   * @maxLength 64
   * @pattern ^[a-z][a-z0-9._-]*$
   */
  taskType?: string;
  context?: "fresh" | "fork";
  model?: string;
  fallbackModels?: string[];
  thinking?: "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
  cwd?: string;
  outputSchema?: Record<string, unknown>;
  timeoutMs?: Positive;
  /** Answers at once, and works on. */
  background?: boolean;
  /**
   * @TJS-type integer
   * @minimum 0
   * @maximum 2
   */
  maxNestingDepth?: number;
}

/** @additionalProperties false */
export interface PiTask extends TaskSettings {
  prompt: Text;
  name?: Text;
  description?: string;
  /** The names of the tasks that must end first. */
  dependsOn?: string[];
  /** @minLength 1 */
  todo?: string | Texts;
  briefing?: Texts;
}

/** @additionalProperties false */
export interface PiTeammateArgs extends TaskSettings {
  /** @minItems 1 */
  tasks: PiTask[];
  /** @default "default" */
  mode?: "default" | "expert";
  reply_to?: "caller" | "main";
  concurrency?: Positive;
  concurrencyWaitMs?: Positive;
  maxAgents?: Positive;
}

/**
 * @additionalProperties false
 * @if {"not": {"required": ["mode"], "properties": {"mode": {"const": "abort"}}}}
 * @then {"required": ["message"]}
 */
export type PiTeammateSendArgs = {
  /** A teammate's name or `correlationId`. */
  to: string;
  /** Required, unless `mode` is `abort`. */
  message?: string;
  /** @default "follow_up" */
  mode?: "steer" | "follow_up" | "abort";
  /** @default "coordination" */
  kind?: "coordination" | "request" | "status" | "supervision";
};

/** @additionalProperties false */
export type PiTeammateListArgs = {
  /** @default "active" */
  view?: "active" | "named" | "all" | "roles";
};

/** @additionalProperties false */
type ObserveTarget = { kind: "teammate" | "bash_bg"; id: Text };

/**
 * @additionalProperties false
 * @dependencies {
 *   "waitMode": {"properties": {"action": {"const": "wait"}}},
 *   "until": {"properties": {"action": {"const": "wait"}}},
 *   "timeoutMs": {"properties": {"action": {"enum": ["wait", "watch"]}}},
 *   "waitCount": {"required": ["waitMode"], "properties": {"waitMode": {"const": "count"}}},
 *   "turn": {"required": ["view"], "properties": {"view": {"const": "turns"}}}
 * }
 * @allOf [
 *   {"if": {"required": ["waitMode"], "properties": {"waitMode": {"const": "count"}}}, "then": {"required": ["waitCount"]}},
 *   {"if": {"required": ["view"], "properties": {"view": {"const": "turns"}}}, "then": {"properties": {"action": {"const": "status"}}}}
 * ]
 */
export type PiObserveArgs = {
  action: "status" | "wait" | "watch";
  /**
   * @minItems 1
   * @maxItems 15
   */
  targets: ObserveTarget[];
  /** @default "summary" */
  detail?: "summary" | "tail" | "full";
  /**
   * @TJS-type integer
   * @minimum 1
   * @maximum 500
   * @default 20
   */
  lines?: number;
  /** Only for `wait`. */
  waitMode?: "all" | "any" | "count";
  /** Goes with the `waitMode` `count`. */
  waitCount?: Positive;
  /** Only for `wait`. */
  until?: "result-ready" | "completed";
  /** Not for `status`. */
  timeoutMs?: Positive;
  /** `turns` is only for `status`. */
  view?: "live" | "turns";
  /** Only with the `view` `turns`. */
  turn?: Positive;
};

export type PiQuestion = {
  question: string;
  header?: string;
  /**
   * @minItems 2
   * @maxItems 4
   */
  options?: { label: string; description?: string }[];
  multiSelect?: boolean;
};

export type PiAskArgs = {
  /**
   * @minItems 1
   * @maxItems 4
   */
  questions: PiQuestion[];
};

/** @additionalProperties false */
export type PiRunControlArgs = {
  /** The arguments of the `maestro` command. */
  argv: string[];
};

export type PiMaestroArgs = {
  action: "explore" | "delegate" | "moa";
  prompt?: string;
  prompts?: string[];
  endpoint?: string;
  all?: boolean;
  maxTurns?: Positive;
  concurrency?: Positive;
  tool?: string;
  mode?: "analysis" | "write";
  name?: string;
  model?: string;
  rule?: string;
  preset?: string;
  cwd?: string;
  timeoutMs?: Positive;
};

export type PiResourceArgs = { uri: string };

/**
 * @additionalProperties false
 * @allOf [
 *   {"if": {"properties": {"action": {"const": "diff"}}}, "then": {"required": ["uri"]}},
 *   {"if": {"properties": {"action": {"const": "resolve"}}}, "then": {"required": ["uri", "content"]}}
 * ]
 */
export type PiConflictArgs = {
  action: "list" | "diff" | "resolve";
  /** Required by `diff` and `resolve`. */
  uri?: string;
  /** Required by `resolve`. */
  content?: Text;
};
