// From a value to a scenario, or to findings.
import type { Finding } from "../../../specs/report.ts";
import { UserError } from "../../../specs/user-error.ts";
import { jsonPath } from "../../../specs/validator.ts";
import type { Segments } from "../../core/json.ts";
import type { ScenarioDefinition, ScriptedReply } from "../define.ts";
import type { SavedStreams } from "../load.ts";
import { scenarioProblems } from "./problems.ts";

export interface Reading {
  value?: unknown;
  findings: Finding[];
}

/** Where a value came from. */
export interface Source {
  file: string;
  savedStream: SavedStreams;
}

const FINDINGS_SHOWN = 20;

export function judge(value: unknown, { file, savedStream }: Source, lineOf?: (segments: Segments) => number): Reading {
  const findings = scenarioProblems(value, savedStream)
    .map(({ segments, message }) => ({ file, line: lineOf?.(segments), path: jsonPath(segments), message }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return { value, findings };
}

/** It throws a `UserError` that lists the findings. */
export function accept({ value, findings }: Reading, source: Source): ScenarioDefinition {
  if (findings.length === 0) return withCheckedSteps(value as ScenarioDefinition, source);
  const lines = findings
    .slice(0, FINDINGS_SHOWN)
    .map(({ file, line, path, message }) => `${file}${line ? `:${line}` : ""}: ${path ? `${path} ` : ""}${message}`);
  if (findings.length > FINDINGS_SHOWN) lines.push(`and ${findings.length - FINDINGS_SHOWN} more`);
  throw new UserError(lines.join("\n"));
}

/** Steps that a function makes can only be judged when it has made them. */
function withCheckedSteps(definition: ScenarioDefinition, source: Source): ScenarioDefinition {
  const { conversation } = definition;
  if (!conversation?.replies) return definition;
  const replies = conversation.replies.map(({ steps: make, ...reply }, index): ScriptedReply => {
    if (typeof make !== "function") return { ...reply, steps: make };
    return {
      ...reply,
      async steps(text, project) {
        const steps = await make(text, project);
        const inPlace = [...Array.from({ length: index }, () => ({ steps: [] })), { steps }];
        accept(judge({ conversation: { replies: inPlace } }, source), source);
        return steps;
      },
    };
  });
  return { ...definition, conversation: { ...conversation, replies } };
}
