// From a value to a scenario, or to findings.
import type { Finding } from "../../../specs/report.ts";
import { BUILT_IN_SCENARIOS, isBuiltIn, type ReplyStep } from "../../../specs/scenario.ts";
import { UserError } from "../../../specs/user-error.ts";
import { jsonPath } from "../../../specs/validator.ts";
import type { Problem, Segments } from "../../core/json.ts";
import type { ReadyStep } from "../conversation/steps.ts";
import type { ScenarioDefinition, ScriptedReply } from "../define.ts";
import { type SavedStreams, scenarioProblems } from "./problems.ts";

export interface Reading {
  value?: unknown;
  findings: Finding[];
}

/** Where a value came from. */
export interface Source {
  file: string;
  savedStream: SavedStreams;
  /** Why it cannot extend that file, if it cannot. */
  baseProblem(path: string): string | undefined;
}

const FINDINGS_SHOWN = 20;

export function judge(value: unknown, source: Source, lineOf?: (segments: Segments) => number): Reading {
  const { file } = source;
  const findings = [...baseProblems(value, source), ...scenarioProblems(value, source.savedStream)]
    .map(({ segments, message }) => ({ file, line: lineOf?.(segments), path: jsonPath(segments), message }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return { value, findings };
}

/** The file that a scenario extends, if it extends one. */
export function baseFileOf(scenario: unknown): string | undefined {
  const base: unknown = Object(scenario).extends;
  return typeof base === "string" && !isBuiltIn(base) ? base : undefined;
}

function baseProblems(scenario: unknown, source: Source): Problem[] {
  const path = baseFileOf(scenario);
  const problem = path === undefined ? undefined : source.baseProblem(path);
  const message = `${problem}. The built-in scenarios are ${BUILT_IN_SCENARIOS.join(", ")}`;
  return problem ? [{ segments: ["extends"], message }] : [];
}

/** It throws a `UserError` that lists the findings. */
export function accept({ value, findings }: Reading, source: Source): ScenarioDefinition {
  if (findings.length === 0) return withStepsReady(value as ScenarioDefinition, source);
  const lines = findings
    .slice(0, FINDINGS_SHOWN)
    .map(({ file, line, path, message }) => `${file}${line ? `:${line}` : ""}: ${path ? `${path} ` : ""}${message}`);
  if (findings.length > FINDINGS_SHOWN) lines.push(`and ${findings.length - FINDINGS_SHOWN} more`);
  throw new UserError(lines.join("\n"));
}

function withStepsReady(definition: ScenarioDefinition, source: Source): ScenarioDefinition {
  const { conversation, timeline } = definition;
  const replies = conversation?.replies?.map(({ steps: make, ...reply }, index): ScriptedReply => {
    if (typeof make !== "function") return { ...reply, steps: located(make, source) };
    return {
      ...reply,
      // Steps that a function makes can only be judged when it has made them.
      async steps(text, project) {
        const steps = await make(text, project);
        const inPlace = [...Array.from({ length: index }, () => ({ steps: [] })), { steps }];
        accept(judge({ conversation: { replies: inPlace } }, source), source);
        return located(steps, source);
      },
    };
  });
  return {
    ...definition,
    conversation: { ...conversation, replies },
    timeline: timeline?.map((step) => (step.say ? { ...step, say: located(step.say, source) } : step)),
  };
}

/** A `play` step takes its source along, so that its path holds under any scenario that extends this one. */
function located(steps: ReplyStep[], source: Source): ReadyStep[] {
  return steps.map((step) => {
    const { play, tool } = step;
    if (play !== undefined) return { saved: () => source.savedStream(play) };
    if (!tool?.subagent) return step;
    return { tool: { ...tool, subagent: { ...tool.subagent, steps: located(tool.subagent.steps, source) } } };
  });
}
