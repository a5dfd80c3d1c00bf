import { discoveryProblems } from "../../specs/protocol/discovery.ts";
import type { Finding } from "../../specs/report.ts";
import { VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import type { Findings } from "./findings.ts";
import { documents, formOf } from "./forms.ts";
import { Frames } from "./frames.ts";
import { type JsonText, parseJson } from "./json-text.ts";
import { hasScenarioExtension, kindOf, startsAsYaml, strangerOf } from "./kinds.ts";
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

export type FrameSource = Iterable<unknown> | AsyncIterable<unknown>;

const STREAM_RULES = VALIDATE_REQUIREMENTS.map(({ id }) => id).filter((id) => id.startsWith("stream."));
const NO_EVENTS =
  "holds no event of a conversation, as a capture of GET /events does not, and is no discovery file or scenario";

/** Judges one file as whatever kind it turns out to be. */
export async function judgeFile(path: string, findings: Findings, { scenarios, signal }: FileOptions): Promise<void> {
  const file = nameOf(path);
  const scenario = hasScenarioExtension(path)
    ? await readText(path)
    : await judgeJson(file, findings, (judge, keepScenario) => {
        const isYaml = (head: string[]) => path === STANDARD_INPUT && startsAsYaml(head);
        const choose = (head: string[]) => (isYaml(head) ? documents(file, keepScenario) : formOf(head)(file, judge));
        return readLines(path, choose, signal);
      });
  if (scenario === undefined) return;
  if (!scenario.trim()) findings.add("file.has-events", { file, message: "is empty" });
  if (!scenarios) throw new UserError(`${file} is a scenario.`, 'Check it with "ucl-conformance validate".');
  findings.apply("file.scenario");
  const found =
    path === STANDARD_INPUT ? scenarios.checkScenarioText(scenario, file) : scenarios.checkScenarioFile(path);
  for (const finding of await found) findings.add("file.scenario", finding);
}

/** Judges values as the JSON that they would be sent as. Each counts as a line. */
export async function judgeFrames(frames: FrameSource, file: string, findings: Findings, signal?: AbortSignal) {
  await judgeJson(file, findings, async (judge) => {
    let line = 0;
    for await (const frame of frames) {
      signal?.throwIfAborted();
      line++;
      let text: string | undefined;
      try {
        text = JSON.stringify(frame) ?? "null";
      } catch (error) {
        findings.add("file.json", { file, line, message: `cannot be JSON: ${messageOf(error).split("\n")[0]}` });
      }
      if (text) judge({ text, line });
    }
  });
}

/** Judges a stream or a discovery file. If the file proves to be a scenario, it gives the text. */
async function judgeJson(
  file: string,
  findings: Findings,
  read: (judge: (json: JsonText) => void, keepScenario: (json: JsonText) => void) => Promise<void>,
): Promise<string | undefined> {
  const frames = new Frames();
  let scenario: string | undefined;
  let isDiscovery = false;

  function keepScenario({ text, line }: JsonText): void {
    scenario = `${"\n".repeat(line - 1)}${text}\n`;
  }

  function judge(json: JsonText): void {
    if (frames.emits === 0) frames.stranger ??= strangerOf({ event: json.event });
    if (json.event && !json.text) return;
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
        place.at(...segments).breaks("file.discovery", message);
      }
    }
  }

  await read(judge, keepScenario);
  frames.end();
  if (frames.emits > 0) findings.apply(...STREAM_RULES);
  else if (!scenario && !isDiscovery) {
    findings.add("file.has-events", { file, message: frames.stranger ?? NO_EVENTS });
  }
  return scenario;
}
