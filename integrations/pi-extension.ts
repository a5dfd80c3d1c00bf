// The module for `pi -e FILE`. It adds the fixture tools that need no gateway, event hub or state, which pi keeps to itself.
import { createFixtures, type ToolDefinition } from "../fixtures/tools/index.ts";

/** The part of pi's extension API that is used here. */
export interface PiExtensionApi {
  registerTool(tool: Pick<ToolDefinition, "name" | "description" | "parameters" | "execute"> & { label: string }): void;
}

const REGISTRY = Symbol.for("pi-maestro.gui-tool-registry");

/** The tools that a GUI may call. Whoever comes first creates the registry, and pi reads it on each request. */
function callableTools(): Map<string, Omit<ToolDefinition, "guiCallable">> {
  const globals = globalThis as { [REGISTRY]?: { tools: ReturnType<typeof callableTools> } };
  globals[REGISTRY] ??= { tools: new Map() };
  return globals[REGISTRY].tools;
}

export default function addFixtureTools(api: PiExtensionApi): void {
  // Of the owners outside pi itself, pi knows only "mcp".
  for (const { guiCallable, ...tool } of createFixtures({ owner: "mcp" }).tools) {
    const { name, description, parameters, execute } = tool;
    api.registerTool({ name, label: name, description, parameters, execute });
    if (guiCallable) callableTools().set(name, tool);
  }
}
