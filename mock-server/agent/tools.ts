// The agent's tools and its gateway, on a core.

import type { ToolDefinition } from "../../fixtures/tools/index.ts";
import type { GuiPermissionGateway } from "../../specs/protocol/contract.ts";
import { andThen } from "../core/async.ts";
import type { Core } from "../core/index.ts";
import { Refusal } from "../core/refusal.ts";
import { asSent, withGuardedListeners } from "./guards.ts";
import type { AgentTool, StartSidecarOptions } from "./options.ts";

const ANY_OBJECT = { type: "object" };

/** Only the protocol's fields, since whatever else the agent keeps on a tool would be listed too. */
function definitionOf(tool: AgentTool): ToolDefinition {
  const { name, description = "", parameters = ANY_OBJECT, sourceInfo, mutating = true, owner = "agent" } = tool;
  const listed = { name, description, parameters, sourceInfo, guiCallable: tool.guiCallable === true, mutating, owner };
  const execute: AgentTool["execute"] = async (toolCallId, args, signal, onUpdate) =>
    asSent(await tool.execute(toolCallId, args, withGuardedListeners(signal), onUpdate));
  return { ...listed, execute: execute as ToolDefinition["execute"] };
}

export function serveTools(core: Core, options: StartSidecarOptions, closing: AbortSignal): void {
  const { tools = [], gateway, fixtures = false } = options;

  /** With a list that is ready it does not wait, so that no cancel can overtake its call. */
  function refresh(): void | Promise<void> {
    return andThen(typeof tools === "function" ? tools() : tools, (now) => {
      if (closing.aborted) throw new Refusal("no_context", "The sidecar is stopping");
      core.tools.register({ tools: now.map(definitionOf), fixtures, authorize: gateway && authorize });
    });
  }

  const authorize: GuiPermissionGateway["authorize"] = async (name, args, signal) => {
    const answer = (await gateway?.authorize(name, args, withGuardedListeners(signal))) ?? { block: false };
    if (answer.block === true) return answer as { block: true; reason: string };
    // `false` could mean either.
    if (answer.block !== false) throw new Error("The gateway must give undefined or {block: true, reason}");
    // A person may have taken minutes to answer.
    await refresh();
    if (!core.tools.find(name)) throw new Refusal("stale_tool", "The tool was withdrawn during authorization");
    return undefined;
  };

  const { routes } = core.router;
  for (const [name, route] of Object.entries(routes).filter(([name]) => name.includes(" /tools"))) {
    routes[name] = (body, request) => andThen(refresh(), () => route(body, request));
  }
}
