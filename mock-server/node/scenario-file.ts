// Scenario files: YAML, JSON, or a TS or JS module, which is run.
import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import type { Finding } from "../../specs/report.ts";
import { messageOf } from "../../specs/user-error.ts";
import { accept, baseFileOf, judge, type Reading, type Source } from "../scenario/check/accept.ts";
import { parseScenario, plainJson } from "../scenario/check/parse.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import { extend } from "../scenario/extend.ts";
import type { OnFile } from "../scenario/load.ts";
import { readSavedStream } from "./saved-stream.ts";
import { runModule } from "./scenario-module.ts";
import { readTextFile } from "./text-file.ts";

export const MAX_MIB = 16;
const MODULE = /\.[cm]?[jt]s$/i;

/** `above` are the real paths of the files that extend it, and its own. */
function sourceOf(file: string, above: string[] = [], onFile?: OnFile): Source {
  const folder = resolve(dirname(file));
  const locate = (path: string) => resolve(folder, path);
  return {
    file,
    savedStream: (path) => readSavedStream(locate(path)),
    baseProblem(path) {
      if (!path) return "is empty";
      onFile?.(locate(path));
      if (!existsSync(locate(path)))
        return `is not a built-in scenario, and ${nameLike(file, locate(path))} does not exist`;
      return above.includes(realpathSync(locate(path))) ? "leads back to this file" : undefined;
    },
  };
}

/** Another file is named in the way in which the user named this one. */
const nameLike = (file: string, other: string) => (isAbsolute(file) ? other : relative(".", other));

/** `file` names the text, and is where the files that it names are looked for. */
export function readScenarioText(text: string, file: string, source = sourceOf(file)): Reading {
  const json = /\.json$/i.test(file);
  const plain = json && plainJson(text);
  const reading = plain ? judge(plain, source) : undefined;
  // Only a finding needs its line.
  if (reading?.findings.length === 0) return reading;
  const parsed = parseScenario(text, json);
  if ("errors" in parsed) return { findings: parsed.errors.map((error) => ({ file, ...error })) };
  return judge(parsed.value, source, parsed.lineOf);
}

async function readScenarioFile(source: Source, onFile?: OnFile): Promise<Reading> {
  const { file } = source;
  const modules = new Set([resolve(file)]);
  try {
    const text = readTextFile(file, MAX_MIB);
    if (!MODULE.test(file)) return readScenarioText(text, file, source);
    return judge(await runModule(text, resolve(file), (path) => modules.add(path) && onFile?.(path)), source);
  } catch (error) {
    return { findings: [{ ...placeOf(error, file, modules), message: messageOf(error).split("\n", 1).join().trim() }] };
  }
}

/** The first of the scenario's modules that an error names. */
function placeOf(error: unknown, file: string, modules: Set<string>): Pick<Finding, "file" | "line"> {
  const trace = error instanceof Error ? `${error.message}\n${error.stack}` : "";
  const at = (path: string) => trace.indexOf(`${path}:`);
  const [path] = [...modules].filter((module) => at(module) >= 0).sort((a, b) => at(a) - at(b));
  if (!path) return { file };
  const line = Number.parseInt(trace.slice(at(path) + path.length + 1), 10) || undefined;
  return { file: path === resolve(file) ? file : nameLike(file, path), line };
}

type Link = { reading: Reading; source: Source };

/** A scenario, then the file that it extends, and so on. `read` is for a first one that is a text or a definition. */
async function readChain(file: string, onFile?: OnFile, read?: (source: Source) => Reading, above: string[] = []) {
  const passed = !read && existsSync(file) ? [...above, realpathSync(file)] : above;
  const source = sourceOf(file, passed, onFile);
  const reading = read ? read(source) : await readScenarioFile(source, onFile);
  const base = baseFileOf(reading.value);
  const next = base !== undefined && !source.baseProblem(base) && nameLike(file, resolve(dirname(file), base));
  const bases: Link[] = next === false ? [] : await readChain(next, onFile, undefined, passed);
  return [{ reading, source }, ...bases];
}

const findingsOf = (chain: Link[]) => chain.flatMap(({ reading }) => reading.findings);

/** For `validate`. Each lists all that is wrong, and nothing for a good scenario. */
export const checkScenarioFile = async (file: string) => findingsOf(await readChain(file));
export const checkScenarioText = async (text: string, file: string) =>
  findingsOf(await readChain(file, undefined, (source) => readScenarioText(text, file, source)));

/** Takes a file's path or a definition. It throws a `UserError` that lists what is wrong. */
export async function acceptScenario(given: string | ScenarioDefinition, onFile?: OnFile) {
  const chain = await (typeof given === "string"
    ? readChain(given, onFile)
    : readChain("scenario", onFile, (source) => judge(given, source)));
  return chain.map(({ reading, source }) => accept(reading, source)).reduceRight(extend);
}
