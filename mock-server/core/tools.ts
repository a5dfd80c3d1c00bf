import { createFixtures, type FixtureHost, type ToolDefinition } from "../../fixtures/tools/index.ts";
import type { GuiPermissionGateway } from "../../specs/protocol/contract.ts";
import type { ToolView } from "../../specs/protocol/wire.ts";
import { messageOf } from "../../specs/user-error.ts";
import { argsCheck } from "./args-schema.ts";
import { isObject, type JsonObject } from "./json.ts";
import { Refusal } from "./refusal.ts";

/** What the agent behind the sidecar brings. */
export interface Toolbox {
  /** One with the name of a fixture tool takes its place. */
  tools?: readonly ToolDefinition[];
  /** `false` leaves out the fixture tools. */
  fixtures?: boolean;
  /** Decides on calls of `tools`. Without it, all are allowed. */
  authorize?: GuiPermissionGateway["authorize"];
}

export type Tools = ReturnType<typeof createTools>;

export function createTools(host: FixtureHost) {
  const fixtures = createFixtures(host);
  let byName = new Map<string, ToolDefinition>();
  let toolbox: Toolbox = {};
  const tools = {
    /** Takes the place of the last toolbox. */
    register(next: Toolbox): void {
      toolbox = next;
      byName = new Map(next.tools?.map((tool) => [tool.name, tool]));
      for (const tool of next.fixtures === false ? [] : fixtures.tools) {
        if (!byName.has(tool.name)) byName.set(tool.name, tool);
      }
    },
    fixtures: fixtures.tools,
    get: (name: string) => byName.get(name),
    list: (): ToolView[] => Array.from(byName.values(), ({ execute: _, ...view }) => view),
    /** The tool of that name, if it may be called. */
    find: (name: string) => (byName.get(name)?.guiCallable ? byName.get(name) : undefined),
    /** Takes a request's `args`, which may be absent, and returns what the tool gets. It refuses bad ones. */
    validateArgs(tool: ToolDefinition, args: unknown = {}): JsonObject {
      if (!isObject(args)) throw new Refusal("invalid_args", "args must be an object");
      const problem = checkFor(tool)(args);
      if (problem) throw new Refusal("invalid_args", problem);
      return args;
    },
    askGateway: async (tool: ToolDefinition, args: JsonObject, signal: AbortSignal) =>
      (fixtures.tools.includes(tool) ? fixtures.gateway : toolbox).authorize?.(tool.name, args, signal),
  };
  tools.register({});
  return tools;
}

function checkFor({ name, parameters }: ToolDefinition) {
  try {
    return argsCheck(parameters);
  } catch (error) {
    throw new Refusal("schema_unavailable", `The schema of ${name} cannot be used: ${messageOf(error)}`);
  }
}
