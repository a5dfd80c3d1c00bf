// Scenarios in TypeScript or JavaScript: all that a file can say, and handlers.
import type { ToolResult } from "../../fixtures/tools/index.ts";
import type { Answer, Question } from "../../specs/control.ts";
import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import type {
  ReplyStep,
  Scenario,
  ScenarioConversation,
  ScenarioError,
  ScenarioReply,
  ScenarioTool,
  StatePatch,
} from "../../specs/scenario.ts";

export type { ToolResult };

/** The mock's project, as a handler sees it. */
export interface Project {
  /** A copy of the state as it is now. */
  state(): GuiStateSnapshot;
  /** Sets the keys that are given, and sends their events. */
  setState(patch: StatePatch): void;
  /** One part of the state itself, which saves copying a large one. Never edit it. */
  peek(key: keyof StatePatch): unknown;
  /** `setState` without its copy. Give it JSON, and never edit that afterwards. */
  put(patch: StatePatch): void;
  pushEvent(name: string, payload?: unknown): void;
  /** Aborts when the work should stop. `sleep` and `ask` then reject. */
  signal: AbortSignal;
  /** Waits on the mock's clock. */
  sleep(ms: number): Promise<void>;
  /** Waits until the control API gives the answers. */
  ask(questions: Question[]): Promise<Answer[]>;
  /** Epoch milliseconds on the mock's clock. */
  now(): number;
  /** A UUID, which repeats with the seed. */
  newId(): string;
  /** For handlers to keep things in. It is emptied whenever the scenario starts afresh. */
  memory: Record<string, unknown>;
  /** Starts work that outlives the call, and stops with the scenario. */
  background(work: (project: Project) => Promise<void>): void;
}

export interface ToolContext extends Project {
  toolCallId: string;
  /** Sends a `tool.progress`. */
  progress(partial: unknown): void;
  /** Ends the call with any status and code. An ordinary throw is 500 `tool_error`. */
  fail(error: ScenarioError): never;
}

export interface ScriptedTool extends ScenarioTool {
  /** Runs when no case matches. Its arguments fit `parameters`. A string is short for a result with that text. */
  handler?(args: Record<string, unknown>, context: ToolContext): ToolResult | string | Promise<ToolResult | string>;
}

type HandledTool = ScriptedTool & Required<Pick<ScriptedTool, "handler">>;

export interface ScriptedReply extends Omit<ScenarioReply, "steps"> {
  /** A function makes them from the message. */
  steps: ReplyStep[] | ((text: string, project: Project) => ReplyStep[] | Promise<ReplyStep[]>);
}

export interface ScenarioDefinition extends Omit<Scenario, "tools" | "conversation"> {
  tools?: Record<string, ScriptedTool>;
  conversation?: Omit<ScenarioConversation, "replies"> & { replies?: ScriptedReply[] };
}

/** Gives a scenario its type. Make it the module's default export, or pass it to `startMock`. */
export function defineScenario(scenario: ScenarioDefinition): ScenarioDefinition {
  return scenario;
}

/** Gives a handler's arguments the type that `parameters` ensures. */
export function defineTool<Args>(
  tool: ScenarioTool & { handler(args: Args, context: ToolContext): ReturnType<NonNullable<ScriptedTool["handler"]>> },
): HandledTool {
  return tool as HandledTool;
}
