import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import { type BuiltInScenario, isBuiltIn } from "../../specs/scenario.ts";
import type { AnyTools } from "../../specs/typing.ts";
import { defaultProject } from "./default-project/index.ts";
import type { ScenarioDefinition } from "./define.ts";
import { extend } from "./extend.ts";

/** A built-in scenario's name, a file's path, or a definition. */
export type ScenarioSource<State = GuiStateSnapshot, Tools = AnyTools> =
  BuiltInScenario | (string & {}) | ScenarioDefinition<State, Tools>;

/** Is told of each file that a scenario is made from, before it is read. */
export type OnFile = (path: string) => void;

/** What an adapter does towards loading. Reading throws a `UserError` that lists what is wrong. */
export interface ScenarioReader {
  /** What the status calls the scenario in a file. */
  nameOf?(path: string): string;
  /** One of the YAML files in fixtures/scenarios. */
  readBuiltIn(name: Exclude<BuiltInScenario, "default" | "huge">): Promise<ScenarioDefinition>;
  /** The definition comes with the files that it extends. */
  read(source: string | ScenarioDefinition, onFile?: OnFile): Promise<ScenarioDefinition>;
}

/** The definition comes with all that it extends. */
export async function loadScenario(
  source: ScenarioSource,
  reader: ScenarioReader,
  onFile?: OnFile,
): Promise<ScenarioDefinition> {
  const own = await (isBuiltIn(source) ? builtIn(source, reader) : reader.read(source, onFile));
  return own.extends ? extend(await loadScenario(own.extends, reader), own) : own;
}

async function builtIn(name: BuiltInScenario, reader: ScenarioReader): Promise<ScenarioDefinition> {
  if (name === "default") return defaultProject;
  return name === "huge" ? (await import("../../fixtures/scenarios/huge.ts")).default : reader.readBuiltIn(name);
}
