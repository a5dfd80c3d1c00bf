// Turns a scenario's tools into ones that the sidecar can run.
import type { ToolDefinition, ToolResult } from "../../fixtures/tools/index.ts";
import type { ScenarioError, ToolCase, ToolOutcome } from "../../specs/scenario.ts";
import { Refusal } from "../core/refusal.ts";
import type { ScriptedTool } from "./define.ts";
import { equals, holds } from "./match.ts";
import { isHoldPoint } from "./operator.ts";
import type { PlayedProject } from "./project.ts";
import { asText, fill } from "./template.ts";
import type { Values } from "./values.ts";

export function say(text: string, details: unknown = {}): ToolResult {
  return { content: [{ type: "text", text }], details };
}

function fail({ code = "tool_error", message = "The tool failed", status }: ScenarioError): never {
  throw new Refusal(code, asText(message), status);
}

/** How often each case of a tool has been played. `undefined` stands for the tool's own outcome. */
export type CallCounts = Map<ToolCase | undefined, number>;

export function scenarioTool(
  name: string,
  tool: ScriptedTool,
  project: PlayedProject,
  values: Values,
  counts: CallCounts,
): ToolDefinition {
  const { description = "", guiCallable = true, mutating = true, owner = "scenario", sourceInfo } = tool;
  const { parameters = { type: "object", properties: {} }, delayMs, progressIntervalMs, hold } = tool;

  function nextOutcome(chosen?: ToolCase): ToolOutcome {
    const { sequence, ...own } = chosen ?? tool;
    const count = counts.get(chosen) ?? 0;
    counts.set(chosen, count + 1);
    return { delayMs, progressIntervalMs, hold, ...own, ...(sequence?.[count] ?? sequence?.at(-1)) };
  }

  return {
    name,
    description,
    parameters,
    sourceInfo,
    guiCallable,
    mutating,
    owner,
    async execute(toolCallId, args, signal = project.signal, progress = () => {}) {
      const context = { ...project.until(signal), toolCallId, progress, fail };
      const chosen = tool.cases?.find(
        (option) => holds(args, option.when ?? {}) && (!option.args || equals(args, option.args)),
      );
      const outcome = nextOutcome(chosen);
      const filled = <T>(template: T) => fill(template, { args, values });
      // Before they are filled in, so that no argument or stored value is taken for a hold.
      for (const item of outcome.progress ?? []) {
        if (isHoldPoint(item)) await context.hold(filled(item.hold));
        else {
          progress(filled(item));
          await context.sleep(outcome.progressIntervalMs ?? 0);
        }
      }
      await context.sleep(outcome.delayMs ?? 0);
      if (outcome.hold !== undefined) await context.hold(filled(outcome.hold));
      const { state, quiet, teammates, events, later = [], result, text, error } = outcome;
      context.apply(filled({ state, quiet, teammates, events }));
      for (const { afterMs, ...effects } of later) {
        project.background(() => project.sleep(afterMs).then(() => project.apply(filled(effects))));
      }
      if (error) fail(filled(error));
      if (!chosen && tool.handler) return resultOf(await tool.handler(args, context));
      return text === undefined ? { content: [], ...filled(result) } : say(asText(filled(text)));
    },
  };
}

function resultOf(handled: ToolResult | string): ToolResult {
  if (typeof handled === "string") return say(handled);
  if (Array.isArray(handled?.content)) return handled;
  throw new Error("a handler must return a string, or a result with a list as its content");
}
