import { matching } from "../../harness/runner/selection.ts";
import { REQUIREMENTS } from "../../specs/requirements/index.ts";
import { type Requirement, SOURCES } from "../../specs/requirements/requirement.ts";
import { print } from "../output/print.ts";

export function listRequirements(patterns: string[], asJson = false): void {
  const wanted = new Set(patterns.flatMap((pattern) => matching(REQUIREMENTS, pattern)));
  const listed = REQUIREMENTS.filter((requirement) => wanted.size === 0 || wanted.has(requirement));
  const width = Math.max(...listed.map(({ id }) => id.length));
  const line = ({ id, level, profile, text }: Requirement) =>
    `${id.padEnd(width)}  ${level.toUpperCase().padEnd(6)}  ${profile.padEnd(12)}  ${text}`;
  print(`${asJson ? JSON.stringify(listed, null, 2) : listed.map(line).join("\n")}\n`);
}

export function explainRequirement(pattern: string): void {
  const explain = ({ id, level, profile, sources, text, method, pi }: Requirement) =>
    [
      `${id} (${level.toUpperCase()}, profile ${profile})`,
      `  ${text}`,
      "",
      `  Source:  ${sources.map((source) => SOURCES[source]).join("; ")}`,
      `  Checked: ${method}`,
      ...(pi ? [`  pi, the real server, falls short here: it ${pi}.`] : []),
    ].join("\n");
  print(`${matching(REQUIREMENTS, pattern).map(explain).join("\n\n")}\n`);
}
