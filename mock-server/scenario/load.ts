import type { AdapterEmit } from "../../specs/conversation/contract.ts";
import { BUILT_IN_SCENARIOS, type Scenario } from "../../specs/scenario.ts";
import { defaultProject } from "./default-project/index.ts";
import type { ScenarioDefinition } from "./define.ts";
import { extend } from "./extend.ts";

type BuiltIn = NonNullable<Scenario["extends"]>;

/** A built-in scenario's name, a file's path, or a definition. */
export type ScenarioSource = BuiltIn | (string & {}) | ScenarioDefinition;

/** Reads the events that a `play` step names. */
export type SavedStreams = (path: string) => AdapterEmit[];

export interface LoadedScenario {
  name: string;
  definition: ScenarioDefinition;
  savedStream: SavedStreams;
  /** Only for a user's own file. */
  file?: string;
}

/** What an adapter does towards loading. Both throw a `UserError` that lists what is wrong. */
export interface ScenarioReader {
  /** One of the YAML files in fixtures/scenarios. */
  readBuiltIn(name: Exclude<BuiltIn, "default" | "huge">): Promise<ScenarioDefinition>;
  read(source: string | ScenarioDefinition): Promise<LoadedScenario>;
}

export function noSavedStreams(): never {
  throw new Error("there are no files to read here");
}

/** Its definition comes with all that it extends. */
export async function loadScenario(source: ScenarioSource, reader: ScenarioReader): Promise<LoadedScenario> {
  const name = BUILT_IN_SCENARIOS.find((known) => known === source);
  const own = name
    ? { name, definition: await builtIn(name, reader), savedStream: noSavedStreams }
    : await reader.read(source);
  if (!own.definition.extends) return own;
  const base = await loadScenario(own.definition.extends, reader);
  return { ...own, definition: extend(base.definition, own.definition) };
}

async function builtIn(name: BuiltIn, reader: ScenarioReader): Promise<ScenarioDefinition> {
  if (name === "default") return defaultProject;
  return name === "huge" ? (await import("../../fixtures/scenarios/huge.ts")).default : reader.readBuiltIn(name);
}
