import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { BUILT_IN_SCENARIOS, type Scenario } from "../../specs/scenario.ts";
import { UserError } from "../../specs/user-error.ts";
import { defaultProject } from "../default-project/index.ts";
import { packageFile } from "../package-file.ts";
import type { ScenarioDefinition } from "./define.ts";
import { extend } from "./extend.ts";

type BuiltIn = NonNullable<Scenario["extends"]>;

/** A built-in scenario's name, a file's path, or a definition. */
export type ScenarioSource = BuiltIn | (string & {}) | ScenarioDefinition;

export interface LoadedScenario {
  name: string;
  /** With all that it extends. */
  definition: ScenarioDefinition;
  /** Only for a user's own file. */
  file?: string;
  /** Where its saved streams are looked for. */
  folder: string;
  /** Loads it from the same source again. */
  reload(): Promise<LoadedScenario>;
}

// The parsers and the validator take longer to load than all the rest, and the default project needs none of them.
const reader = () => import("./read.ts");

/** It throws a `UserError` that lists what is wrong. */
export async function loadScenario(source: ScenarioSource): Promise<LoadedScenario> {
  const common = { folder: process.cwd(), reload: () => loadScenario(source) };
  if (typeof source !== "string") {
    return { ...common, name: "inline", definition: await withBase((await reader()).acceptDefinition(source)) };
  }
  const builtIn = BUILT_IN_SCENARIOS.find((name) => name === source);
  if (builtIn) return { ...common, name: builtIn, definition: await loadBuiltIn(builtIn) };
  if (!existsSync(source)) {
    throw new UserError(`${source}: no such file`, `The built-in scenarios are ${BUILT_IN_SCENARIOS.join(", ")}.`);
  }
  const file = resolve(source);
  const definition = await withBase(await (await reader()).acceptFile(source));
  return { ...common, name: basename(file), definition, file, folder: dirname(file) };
}

async function loadBuiltIn(name: BuiltIn): Promise<ScenarioDefinition> {
  if (name === "default") return defaultProject;
  if (name === "huge") return withBase((await import("../../fixtures/scenarios/huge.ts")).default);
  return withBase(await (await reader()).acceptFile(packageFile(`fixtures/scenarios/${name}.yaml`)));
}

async function withBase(definition: ScenarioDefinition): Promise<ScenarioDefinition> {
  return definition.extends ? extend(await loadBuiltIn(definition.extends), definition) : definition;
}
