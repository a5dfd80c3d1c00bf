// Turns a scenario's tools into ones that the sidecar can run.
import type { ToolDefinition, ToolResult } from "../../fixtures/tools/index.ts";
import type { LaterStep, ScenarioError, ToolBehaviour, ToolOutcome } from "../../specs/scenario.ts";
import { Refusal } from "../core/refusal.ts";
import type { ScriptedTool, ToolContext } from "./define.ts";
import { equals, holds } from "./match.ts";
import type { PlayedProject } from "./project.ts";
import { asText, fill } from "./template.ts";
import type { Values } from "./values.ts";

export function say(text: string, details: unknown = {}): ToolResult {
  return { content: [{ type: "text", text }], details };
}

function fail({ code = "tool_error", message = "The tool failed", status }: ScenarioError): never {
  throw new Refusal(code, asText(message), status);
}

export function scenarioTool(name: string, tool: ScriptedTool, project: PlayedProject, values: Values): ToolDefinition {
  const { description = "", guiCallable = true, mutating = true, owner = "scenario", sourceInfo } = tool;
  const { parameters = { type: "object", properties: {} }, delayMs, progressIntervalMs } = tool;
  const callCounts = new Map<ToolBehaviour, number>();

  function nextOutcome(behaviour: ToolBehaviour): ToolOutcome {
    const { sequence, ...own } = behaviour;
    const count = callCounts.get(behaviour) ?? 0;
    callCounts.set(behaviour, count + 1);
    return { delayMs, progressIntervalMs, ...own, ...(sequence?.[count] ?? sequence?.at(-1)) };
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
      const next = nextOutcome(chosen ?? tool);
      const { progress: reports, state, teammates, events, result, text, error } = next;
      const filled = <T>(template: T) => fill(template, { args, values });
      const outcome = filled({ progress: reports, state, teammates, events, result, text, error });
      const played = await play({ ...next, ...outcome }, context, ({ afterMs, ...effects }) =>
        project.background(async () => {
          await project.sleep(afterMs);
          project.apply(filled(effects));
        }),
      );
      return chosen || !tool.handler ? played : resultOf(await tool.handler(args, context));
    },
  };
}

function resultOf(handled: ToolResult | string): ToolResult {
  if (typeof handled === "string") return say(handled);
  if (Array.isArray(handled?.content)) return handled;
  throw new Error("a handler must return a string, or a result with a list as its content");
}

async function play(
  outcome: ToolOutcome,
  context: PlayedProject & ToolContext,
  schedule: (step: LaterStep) => void,
): Promise<ToolResult> {
  for (const partial of outcome.progress ?? []) {
    context.progress(partial);
    await context.sleep(outcome.progressIntervalMs ?? 0);
  }
  await context.sleep(outcome.delayMs ?? 0);
  context.apply(outcome);
  for (const step of outcome.later ?? []) schedule(step);
  if (outcome.error) fail(outcome.error);
  return outcome.text === undefined ? { content: [], ...outcome.result } : say(asText(outcome.text));
}
