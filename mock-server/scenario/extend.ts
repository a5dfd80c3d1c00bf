import type { ScenarioDefinition, ScriptedTool } from "./define.ts";

const LISTING = ["description", "parameters", "guiCallable", "mutating", "owner", "sourceInfo"];
/** The fields that decide how a call ends, of which an outcome has one at most. */
export const ENDINGS = ["result", "text", "error", "sequence", "handler"];

/** Lays a scenario over its base. Its rules and replies come first, so that they win. */
export function extend(base: ScenarioDefinition, own: ScenarioDefinition): ScenarioDefinition {
  const baseTools = new Map(Object.entries(base.tools ?? {}));
  const tools = Object.entries(own.tools ?? {}).map(([name, tool]) => [name, extendTool(baseTools.get(name), tool)]);
  return {
    description: own.description,
    shapes: own.shapes,
    fixtures: own.fixtures ?? base.fixtures,
    state: { ...base.state, ...own.state },
    tools: { ...base.tools, ...Object.fromEntries(tools) },
    permissions: [...(own.permissions ?? []), ...(base.permissions ?? [])],
    timeline: [...(base.timeline ?? []), ...(own.timeline ?? [])],
    conversation: {
      ...base.conversation,
      ...own.conversation,
      replies: [...(own.conversation?.replies ?? []), ...(base.conversation?.replies ?? [])],
    },
    faults: { ...base.faults, ...own.faults },
    values: own.values,
  };
}

/** A tool with an ending of its own keeps only the base's listing. Any other, such as a delay or a case, adds to it. */
function extendTool(base: ScriptedTool = {}, own: ScriptedTool): ScriptedTool {
  if (!ENDINGS.some((field) => field in own)) return { ...base, ...own };
  return { ...Object.fromEntries(Object.entries(base).filter(([field]) => LISTING.includes(field))), ...own };
}
