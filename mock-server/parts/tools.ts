import { createFixtures, type ToolDefinition } from "../../fixtures/tools/index.ts";
import type { GuiPermissionGateway } from "../../specs/protocol/contract.ts";
import type { ToolView } from "../../specs/protocol/wire.ts";
import { messageOf } from "../../specs/user-error.ts";
import { argsCheck } from "../args-schema.ts";
import { sleep } from "../clock.ts";
import { isObject, type JsonObject } from "../json.ts";
import { Refusal } from "../refusal.ts";
import type { Context } from "./index.ts";

export interface ToolParts {
  /** Every registered tool. */
  tools(): readonly ToolDefinition[];
  catalogue: {
    /** The result of `GET /tools`. */
    list(): ToolView[];
    /** The tool of that name, if it may be called. */
    find(name: string): ToolDefinition | undefined;
  };
  /** Takes a request's `args`, which may be absent, and returns what the tool gets. It refuses bad ones. */
  validateArgs(tool: ToolDefinition, args: unknown): JsonObject;
  gateway: GuiPermissionGateway;
}

export function toolParts(context: Context): ToolParts {
  const { settings } = context;
  const fixtures = createFixtures({
    pushEvent: (name, payload) => context.pushEvent(name, payload),
    setState: (subsystem, value) => context.state.set(subsystem, value),
    sleep: (ms, signal) => sleep(settings.clock, ms, signal),
  });
  const tools = [...settings.tools, ...(settings.fixtures ? fixtures.tools : [])];
  return {
    tools: () => tools,
    catalogue: {
      list: () => context.tools().map(({ execute: _, ...view }) => view),
      find: (name) => context.tools().find((tool) => tool.name === name && tool.guiCallable),
    },
    validateArgs(tool, args = {}) {
      if (!isObject(args)) throw new Refusal("invalid_args", "args must be an object");
      const problem = checkFor(tool)(args);
      if (problem) throw new Refusal("invalid_args", problem);
      return args;
    },
    gateway: { ...fixtures.gateway, mode: () => String(context.state.get("approvalMode")) },
  };
}

function checkFor({ name, parameters }: ToolDefinition) {
  try {
    return argsCheck(parameters);
  } catch (error) {
    throw new Refusal("schema_unavailable", `The schema of ${name} cannot be used: ${messageOf(error)}`);
  }
}
