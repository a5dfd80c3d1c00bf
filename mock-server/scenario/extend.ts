import type { ToolDefinition } from "../../fixtures/tools/index.ts";
import type { ScenarioDefinition, ScriptedTool } from "./define.ts";
import { withValuesMoved } from "./template.ts";

const LISTING = ["description", "parameters", "guiCallable", "mutating", "owner", "sourceInfo"];
/** The fields that decide how a call ends, of which an outcome has one at most. */
export const ENDINGS = ["result", "text", "error", "sequence", "handler"];

const hasEnding = (tool: ScriptedTool) => ENDINGS.some((field) => field in tool);

/** Lays a scenario over its base. Its cases, rules and replies come first, so that they win. */
export function extend(base: ScenarioDefinition, over: ScenarioDefinition): ScenarioDefinition {
  const own = numberedFrom(base.values?.length ?? 0, over);
  const baseTools = new Map(Object.entries(base.tools ?? {}));
  const tools = Object.entries(own.tools ?? {}).map(([name, tool]) => [name, extendTool(baseTools.get(name), tool)]);
  return {
    extends: base.extends,
    description: own.description,
    shapes: own.shapes ?? base.shapes,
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
    values: [...(base.values ?? []), ...(own.values ?? [])],
  };
}

/** Each scenario counts its values from 0, and those of the one on top go behind its base's. */
function numberedFrom(first: number, scenario: ScenarioDefinition): ScenarioDefinition {
  const { tools, timeline, values } = scenario;
  if (first === 0 || !values) return scenario;
  const moved = values.map((entry) => (entry.from === undefined ? entry : { ...entry, from: entry.from + first }));
  return { ...scenario, ...withValuesMoved({ tools, timeline }, first), values: moved };
}

/** A tool that has a fixture's name and no ending of its own adds to that fixture. */
export function overFixture(own: ScriptedTool, fixture?: ToolDefinition): ScriptedTool {
  if (!fixture || hasEnding(own)) return own;
  const { name: _, execute, ...listing } = fixture;
  return {
    ...listing,
    handler: (args, { toolCallId, signal, progress }) => execute(toolCallId, args, signal, progress),
    ...own,
  };
}

/** A tool with an ending of its own keeps only the base's listing. Any other, such as a delay or a case, adds to it. */
function extendTool(base: ScriptedTool = {}, own: ScriptedTool): ScriptedTool {
  if (!hasEnding(own)) return { ...base, ...own, cases: [...(own.cases ?? []), ...(base.cases ?? [])] };
  return { ...Object.fromEntries(Object.entries(base).filter(([field]) => LISTING.includes(field))), ...own };
}
