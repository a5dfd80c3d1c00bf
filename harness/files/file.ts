import { discoveryProblems } from "../../specs/protocol/discovery.ts";
import type { Finding } from "../../specs/report.ts";
import { VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { UserError } from "../../specs/user-error.ts";
import { type Findings, within } from "./findings.ts";
import { documents, formOf } from "./forms.ts";
import { Frames } from "./frames.ts";
import { type JsonText, parseJson } from "./json-text.ts";
import { hasScenarioExtension, kindOf, startsAsYaml } from "./kinds.ts";
import { nameOf, STANDARD_INPUT } from "./names.ts";
import { readLines, readText } from "./read.ts";

/** Scenarios are the mock's to judge, and the harness does not import the mock. */
export interface ScenarioChecker {
  checkScenarioFile(path: string): Promise<Finding[]>;
  checkScenarioText(text: string, file: string): Finding[] | Promise<Finding[]>;
}

export interface FileOptions {
  /** Without it, a scenario is refused. */
  scenarios?: ScenarioChecker;
  signal?: AbortSignal;
}

const STREAM_RULES = VALIDATE_REQUIREMENTS.map(({ id }) => id).filter((id) => id.startsWith("stream."));

/** Judges one file as whatever kind it turns out to be. */
export async function judgeFile(path: string, findings: Findings, { scenarios, signal }: FileOptions): Promise<void> {
  const file = nameOf(path);
  findings.apply("file.has-events");
  const scenario = hasScenarioExtension(path)
    ? { text: await readText(path) }
    : await judgeJson(path, findings, signal);
  if (!scenario) return;
  if (!scenario.text.trim()) findings.add("file.has-events", { file, message: "is empty" });
  if (!scenarios) throw new UserError(`${file} is a scenario.`, 'Check it with "ucl-conformance validate".');
  findings.apply("file.scenario");
  const found =
    path === STANDARD_INPUT ? scenarios.checkScenarioText(scenario.text, file) : scenarios.checkScenarioFile(path);
  for (const finding of await found) findings.add("file.scenario", finding);
}

/** Judges a stream or a discovery file. If the file proves to be a scenario, it gives the text. */
async function judgeJson(
  path: string,
  findings: Findings,
  signal?: AbortSignal,
): Promise<{ text: string } | undefined> {
  const file = nameOf(path);
  const frames = new Frames(findings);
  let scenario: { text: string } | undefined;
  let isDiscovery = false;

  function keepScenario({ text, line }: JsonText): void {
    scenario = { text: `${"\n".repeat(line - 1)}${text}\n` };
  }

  function judge(json: JsonText): void {
    findings.apply("file.json");
    const parsed = parseJson(json, file, findings);
    if (!parsed) return;
    const { value, place } = parsed;
    const kind = json.alone ? kindOf(value, file) : "stream";
    if (kind === "stream") frames.take(value, place);
    else if (kind === "scenario") keepScenario(json);
    else {
      isDiscovery = true;
      findings.apply("file.discovery");
      for (const { segments, message } of discoveryProblems(value)) {
        findings.addAt("file.discovery", within(place, ...segments), message);
      }
    }
  }

  const choose = (head: string[]) =>
    path === STANDARD_INPUT && startsAsYaml(head) ? documents(file, keepScenario) : formOf(head)(file, judge);
  await readLines(path, choose, signal);

  frames.end();
  if (frames.emits > 0) findings.apply(...STREAM_RULES);
  else if (!scenario && !isDiscovery) {
    findings.add("file.has-events", { file, message: "holds no event, and is no discovery file or scenario" });
  }
  return scenario;
}
