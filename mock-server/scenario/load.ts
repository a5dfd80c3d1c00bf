import type { AdapterEmit } from "../../specs/conversation/contract.ts";
import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import { type BuiltInScenario, isBuiltIn } from "../../specs/scenario.ts";
import type { AnyTools } from "../../specs/typing.ts";
import { defaultProject } from "./default-project/index.ts";
import type { ScenarioDefinition } from "./define.ts";
import { extend } from "./extend.ts";

/** A built-in scenario's name, a file's path, or a definition. */
export type ScenarioSource<State = GuiStateSnapshot, Tools = AnyTools> =
  BuiltInScenario | (string & {}) | ScenarioDefinition<State, Tools>;

/** Reads the events that a `play` step names. */
export type SavedStreams = (path: string) => AdapterEmit[];

/** Is told of each file that a scenario is made from, before it is read. */
export type OnFile = (path: string) => void;

export interface LoadedScenario {
  name: string;
  definition: ScenarioDefinition;
  /** A built-in scenario plays none. */
  savedStream?: SavedStreams;
}

/** What an adapter does towards loading. Both throw a `UserError` that lists what is wrong. */
export interface ScenarioReader {
  /** One of the YAML files in fixtures/scenarios. */
  readBuiltIn(name: Exclude<BuiltInScenario, "default" | "huge">): Promise<ScenarioDefinition>;
  /** Its definition comes with the files that it extends. */
  read(source: string | ScenarioDefinition, onFile?: OnFile): Promise<LoadedScenario>;
}

export function noSavedStreams(): never {
  throw new Error("there are no files to read here");
}

/** Its definition comes with all that it extends. */
export async function loadScenario(
  source: ScenarioSource,
  reader: ScenarioReader,
  onFile?: OnFile,
): Promise<LoadedScenario> {
  const own = isBuiltIn(source)
    ? { name: source, definition: await builtIn(source, reader) }
    : await reader.read(source, onFile);
  if (!own.definition.extends) return own;
  const base = await loadScenario(own.definition.extends, reader);
  return { ...own, definition: extend(base.definition, own.definition) };
}

/** The result keeps the name and the description of the whole. */
export function withPart(whole: LoadedScenario, part: LoadedScenario): LoadedScenario {
  const definition = { ...extend(whole.definition, part.definition), description: whole.definition.description };
  return { name: whole.name, definition, savedStream: part.savedStream ?? whole.savedStream };
}

async function builtIn(name: BuiltInScenario, reader: ScenarioReader): Promise<ScenarioDefinition> {
  if (name === "default") return defaultProject;
  return name === "huge" ? (await import("../../fixtures/scenarios/huge.ts")).default : reader.readBuiltIn(name);
}
