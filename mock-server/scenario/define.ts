// Scenarios in TypeScript or JavaScript: all that a file can say, and handlers.
import type { ToolResult } from "../../fixtures/tools/index.ts";
import type { Answer, Question } from "../../specs/control.ts";
import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import type {
  PermissionRule,
  ReplyStep,
  Scenario,
  ScenarioConversation,
  ScenarioError,
  ScenarioReply,
  ScenarioTool,
  StatePatch,
  TimelineStep,
  ToolBehaviour,
  ToolOutcome,
} from "../../specs/scenario.ts";
import type { AnyTools, PatchOf, SomeOf, Whole } from "../../specs/typing.ts";

export type { ToolResult };

/** The mock's project, as a handler sees it. */
export interface Project<State = GuiStateSnapshot> {
  /** A copy of the state as it is now. */
  state(): Whole<State>;
  /** Sets the keys that are given, and sends their events. */
  setState(patch: PatchOf<State>): void;
  /** One part of the state itself, which saves copying a large one. Never edit it. */
  peek(key: keyof StatePatch): unknown;
  /** `setState` without its copy. Give it JSON, and never edit that afterwards. */
  put(patch: PatchOf<State>): void;
  pushEvent(name: string, payload?: unknown): void;
  /** Aborts when the work should stop. `sleep`, `hold` and `ask` then reject. */
  signal: AbortSignal;
  /** Waits on the mock's clock. */
  sleep(ms: number): Promise<void>;
  /** Waits until the control API releases this name. */
  hold(name: string): Promise<void>;
  /** Waits until the control API gives the answers. */
  ask(questions: Question[]): Promise<Answer[]>;
  /** Epoch milliseconds on the mock's clock. */
  now(): number;
  /** A UUID, which repeats with the seed. */
  newId(): string;
  /** For handlers to keep things in. It is emptied whenever the scenario starts afresh. */
  memory: Record<string, unknown>;
  /** Starts work that outlives the call, and stops with the scenario. */
  background(work: (project: Project<State>) => Promise<void>): void;
}

export interface ToolContext<State = GuiStateSnapshot> extends Project<State> {
  toolCallId: string;
  /** Sends a `tool.progress`. */
  progress(partial: unknown): void;
  /** Ends the call with any status and code. An ordinary throw is 500 `tool_error`. */
  fail(error: ScenarioError): never;
}

type Handled = ToolResult | string | Promise<ToolResult | string>;

/** Effects, with the type of the state that they set. */
type Setting<Part, State> = Omit<Part, "state"> & { state?: PatchOf<State> };
type Behaving<State> = Setting<Omit<ToolBehaviour, "sequence">, State> & { sequence?: Setting<ToolOutcome, State>[] };

type RuleFor<Tools> = string extends keyof Tools
  ? PermissionRule
  : Omit<PermissionRule, "tool"> & { tool: (keyof Tools & string) | `${string}*${string}` };

export interface ScriptedTool<Args = AnyTools[string], State = GuiStateSnapshot>
  extends Omit<ScenarioTool, "cases" | keyof ToolBehaviour>,
    Behaving<State> {
  /** The first case that matches is played. With none, the tool's own outcome is. */
  cases?: (Behaving<State> & { when?: SomeOf<Args>; args?: Args })[];
  /** Runs when no case matches. Its arguments fit `parameters`. A string is short for a result with that text. */
  handler?(args: Args, context: ToolContext<State>): Handled;
}

type HandledTool = ScriptedTool & Required<Pick<ScriptedTool, "handler">>;

export interface ScriptedReply<State = GuiStateSnapshot> extends Omit<ScenarioReply, "steps"> {
  /** A function makes them from the message. */
  steps: ReplyStep[] | ((text: string, project: Project<State>) => ReplyStep[] | Promise<ReplyStep[]>);
}

/** `Tools` maps the name of each tool to its arguments. */
export interface ScenarioDefinition<State = GuiStateSnapshot, Tools = AnyTools>
  extends Omit<Scenario, "state" | "tools" | "permissions" | "timeline" | "conversation"> {
  state?: PatchOf<State>;
  tools?: string extends keyof Tools
    ? Record<string, ScriptedTool<AnyTools[string], State>>
    : { [Name in keyof Tools]?: ScriptedTool<Tools[Name], State> };
  permissions?: RuleFor<Tools>[];
  timeline?: Setting<TimelineStep, State>[];
  conversation?: Omit<ScenarioConversation, "replies"> & { replies?: ScriptedReply<State>[] };
}

/** Gives a scenario its type. Make it the module's default export, or pass it to a mock, typed or not. */
export function defineScenario<State = GuiStateSnapshot, Tools = AnyTools>(
  scenario: NoInfer<ScenarioDefinition<State, Tools>>,
): ScenarioDefinition & ScenarioDefinition<NoInfer<State>, NoInfer<Tools>>;
/** Stands last, since `ReturnType` and `Parameters` read the last signature and know nothing of defaults. */
export function defineScenario(scenario: ScenarioDefinition): ScenarioDefinition;
export function defineScenario(scenario: ScenarioDefinition): ScenarioDefinition {
  return scenario;
}

/** Gives a handler's arguments the type that `parameters` ensures. */
export function defineTool<Args, State = GuiStateSnapshot>(
  tool: ScenarioTool & { handler(args: Args, context: ToolContext<State>): Handled },
): HandledTool & ScriptedTool<NoInfer<Args>, NoInfer<State>> {
  return tool as never;
}
