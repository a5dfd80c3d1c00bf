import type { ToolDefinition, ToolResult } from "../../fixtures/tools/index.ts";
import { SUBSYSTEMS, type Subsystem } from "../../specs/protocol/constants.ts";
import type { GuiPermissionGateway } from "../../specs/protocol/contract.ts";
import type { GuiServerOptions } from "../../specs/protocol/host.ts";
import { UserError } from "../../specs/user-error.ts";
import { checkToken } from "../core/access.ts";
import { isObject } from "../core/json.ts";

/** A tool as `createFixtures` gives them. Only one with `guiCallable: true` can be called. */
export interface AgentTool extends Partial<Omit<ToolDefinition, "name" | "execute">> {
  name: string;
  execute(
    toolCallId: string,
    args: Record<string, unknown>,
    signal: AbortSignal,
    onUpdate: (partial: unknown) => void,
  ): ToolResult | Promise<ToolResult>;
}

export interface StartSidecarOptions extends GuiServerOptions {
  /** Read anew for each request. */
  tools?: readonly AgentTool[] | (() => readonly AgentTool[] | Promise<readonly AgentTool[]>);
  /** A reader for each subsystem, which may be async. One that is left out is `null`. */
  state?: Partial<Record<Subsystem, () => unknown>>;
  /** Without one, every call is allowed. */
  gateway?: GuiPermissionGateway;
  /** Adds the fixture tools, for the gate. */
  fixtures?: boolean;
}

type Rule = [mustBe: string, holds: (value: never) => unknown];

const isFunction = (value: unknown) => typeof value === "function";
const TEXT: Rule = ["a string", (value) => typeof value === "string"];
const FLAG: Rule = ["true or false", (value) => typeof value === "boolean"];
const atLeast = (least: number): Rule => [
  `a number from ${least} up`,
  (value) => typeof value === "number" && value >= least,
];
const isReader = ([name, read]: [string, unknown]) =>
  SUBSYSTEMS.includes(name as Subsystem) && (read === undefined || isFunction(read));

const isTool = (tool: AgentTool | null, at: number, all: AgentTool[]) =>
  typeof tool?.name === "string" &&
  isFunction(tool.execute) &&
  isObject(tool.parameters ?? {}) &&
  all.findIndex((other) => other?.name === tool.name) === at;

const RULES: Record<keyof StartSidecarOptions, Rule> = {
  sessionId: TEXT,
  cwd: TEXT,
  port: atLeast(0),
  token: TEXT,
  discoveryDir: TEXT,
  writeDiscovery: FLAG,
  heartbeatMs: atLeast(1),
  eventLogMaxBytes: atLeast(0),
  getHealth: ["a function", isFunction],
  tools: [
    "a list, or a function that gives one. Each tool has a name of its own and an execute, and its parameters are an object",
    (value: AgentTool[]) => isFunction(value) || (Array.isArray(value) && value.every(isTool)),
  ],
  state: [
    `an object with a function for any of ${SUBSYSTEMS.join(", ")}`,
    (value) => isObject(value) && Object.entries(value).every(isReader),
  ],
  gateway: [
    "an object with the methods authorize and mode",
    (value: GuiPermissionGateway | null) => isFunction(value?.authorize) && isFunction(value?.mode),
  ],
  fixtures: FLAG,
};

/** A slip in JavaScript, such as `gateWay` or `fixtures: "false"`, would otherwise leave an agent unguarded. */
export function checkOptions(options: StartSidecarOptions): void {
  const unknown = Object.keys(options ?? {}).find((name) => !Object.hasOwn(RULES, name));
  if (unknown) throw new UserError(`startSidecar has no option ${unknown}`, `It has ${Object.keys(RULES).join(", ")}.`);
  for (const [name, [mustBe, holds]] of Object.entries(RULES)) {
    const value = options?.[name as keyof StartSidecarOptions];
    const isLeftOut = value === undefined && name !== "sessionId" && name !== "cwd";
    if (!isLeftOut && !holds(value as never)) throw new UserError(`the option ${name} must be ${mustBe}`);
  }
  if (options.token !== undefined) checkToken(options.token);
}
