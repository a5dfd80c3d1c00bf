// From a file to a scenario, or to findings.
import { dirname, resolve } from "node:path";
import type { Finding } from "../../specs/report.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { jsonPath } from "../../specs/validator.ts";
import type { Segments } from "../json.ts";
import { packageFile } from "../package-file.ts";
import { readTextFile } from "../text-file.ts";
import type { ScenarioDefinition, ScriptedReply } from "./define.ts";
import { parseScenario } from "./parse.ts";
import { scenarioProblems } from "./problems.ts";

interface Reading {
  value?: unknown;
  findings: Finding[];
}

const MAX_MIB = 16;
const FINDINGS_SHOWN = 20;
const MODULE = /\.[cm]?[jt]s$/i;

export function readScenarioText(text: string, file: string): Reading {
  const parsed = parseScenario(text, /\.json$/i.test(file));
  if ("errors" in parsed) return { findings: parsed.errors.map((error) => ({ file, ...error })) };
  return judge(parsed.value, file, parsed.lineOf);
}

export async function readScenarioFile(file: string): Promise<Reading> {
  try {
    const text = readTextFile(file, MAX_MIB);
    return MODULE.test(file) ? judge(await runModule(text, resolve(file)), file) : readScenarioText(text, file);
  } catch (error) {
    const trace = error instanceof Error ? `${error.message}\n${error.stack}` : "";
    const line = Number.parseInt(trace.split(`${resolve(file)}:`)[1] ?? "", 10) || undefined;
    return { findings: [{ file, line, message: messageOf(error).split("\n", 1).join().trim() }] };
  }
}

export async function acceptFile(file: string): Promise<ScenarioDefinition> {
  return withCheckedSteps(accept(await readScenarioFile(file)), file);
}

export function acceptDefinition(definition: unknown): ScenarioDefinition {
  return withCheckedSteps(accept(judge(definition, "scenario")), "scenario");
}

/** Steps that a function makes can only be judged when it has made them. */
function withCheckedSteps(definition: ScenarioDefinition, file: string): ScenarioDefinition {
  const { conversation } = definition;
  if (!conversation?.replies) return definition;
  const replies = conversation.replies.map(({ steps: make, ...reply }, index): ScriptedReply => {
    if (typeof make !== "function") return { ...reply, steps: make };
    return {
      ...reply,
      async steps(text, project) {
        const steps = await make(text, project);
        const inPlace = [...Array.from({ length: index }, () => ({ steps: [] })), { steps }];
        accept(judge({ conversation: { replies: inPlace } }, file));
        return steps;
      },
    };
  });
  return { ...definition, conversation: { ...conversation, replies } };
}

function judge(value: unknown, file: string, lineOf?: (segments: Segments) => number): Reading {
  const findings = scenarioProblems(value, dirname(file))
    .map(({ segments, message }) => ({ file, line: lineOf?.(segments), path: jsonPath(segments), message }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return { value, findings };
}

function accept({ value, findings }: Reading): ScenarioDefinition {
  if (findings.length === 0) return value as ScenarioDefinition;
  const lines = findings
    .slice(0, FINDINGS_SHOWN)
    .map(({ file, line, path, message }) => `${file}${line ? `:${line}` : ""}: ${path ? `${path} ` : ""}${message}`);
  if (findings.length > FINDINGS_SHOWN) lines.push(`and ${findings.length - FINDINGS_SHOWN} more`);
  throw new UserError(lines.join("\n"));
}

async function runModule(source: string, filename: string): Promise<unknown> {
  const { createJiti } = await import("jiti");
  // The alias lets a scenario import this package from a folder where it is not installed, as under npx.
  const entry = packageFile("dist/mock-server/index.js");
  const jiti = createJiti(filename, {
    moduleCache: false,
    interopDefault: false,
    alias: { "ucl-conformance/mock": entry },
  });
  // Transpiled even where Node could run it, since Node never forgets a module and an edit would not show.
  const exports = await jiti.evalModule(source, { filename, async: true, forceTranspile: true });
  const { __esModule: isEsm, default: scenario = isEsm ? undefined : exports } = Object(exports);
  if (scenario === undefined)
    throw new UserError("has no default export: write `export default defineScenario({...})`");
  return scenario;
}
