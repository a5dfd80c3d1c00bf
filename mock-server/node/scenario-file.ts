// Scenario files: YAML, JSON, or a TS or JS module, which is run.
import { dirname, resolve } from "node:path";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { accept, judge, type Reading, type Source } from "../scenario/check/accept.ts";
import { parseScenario } from "../scenario/check/parse.ts";
import { plainJson } from "../scenario/check/plain-json.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import { packageFile } from "./package-file.ts";
import { readSavedStream } from "./saved-stream.ts";
import { readTextFile } from "./text-file.ts";

export const MAX_MIB = 16;
const MODULE = /\.[cm]?[jt]s$/i;

function sourceOf(file: string): Source {
  const folder = resolve(dirname(file));
  return { file, savedStream: (path) => readSavedStream(resolve(folder, path)) };
}

/** `file` names the text, and is where its saved streams are looked for. */
export function readScenarioText(text: string, file: string): Reading {
  const json = /\.json$/i.test(file);
  const plain = json && plainJson(text);
  const reading = plain ? judge(plain, sourceOf(file)) : undefined;
  // Only a finding needs its line.
  if (reading?.findings.length === 0) return reading;
  const parsed = parseScenario(text, json);
  if ("errors" in parsed) return { findings: parsed.errors.map((error) => ({ file, ...error })) };
  return judge(parsed.value, sourceOf(file), parsed.lineOf);
}

async function readScenarioFile(file: string): Promise<Reading> {
  try {
    const text = readTextFile(file, MAX_MIB);
    return MODULE.test(file)
      ? judge(await runModule(text, resolve(file)), sourceOf(file))
      : readScenarioText(text, file);
  } catch (error) {
    const trace = error instanceof Error ? `${error.message}\n${error.stack}` : "";
    const line = Number.parseInt(trace.split(`${resolve(file)}:`)[1] ?? "", 10) || undefined;
    return { findings: [{ file, line, message: messageOf(error).split("\n", 1).join().trim() }] };
  }
}

/** For `validate`. Each lists all that is wrong, and nothing for a good scenario. */
export const checkScenarioFile = async (file: string) => (await readScenarioFile(file)).findings;
export const checkScenarioText = (text: string, file: string) => readScenarioText(text, file).findings;

/** Takes a file's path or a definition. It throws a `UserError` that lists what is wrong. */
export async function acceptScenario(given: string | ScenarioDefinition) {
  const source = sourceOf(typeof given === "string" ? given : "scenario");
  const reading = typeof given === "string" ? await readScenarioFile(given) : judge(given, source);
  return { definition: accept(reading, source), savedStream: source.savedStream };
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
  // A file that exports nothing gives `{}`, just as `module.exports = {}` does.
  const isCommonJs =
    /\bexports\b/.test(source.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "")) || Object.keys(Object(exports)).length > 0;
  const { __esModule: isEsm, default: scenario = isCommonJs && !isEsm ? exports : undefined } = Object(exports);
  if (scenario === undefined)
    throw new UserError("has no default export: write `export default defineScenario({...})`");
  return scenario;
}
