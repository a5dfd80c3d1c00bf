import { resolve } from "node:path";
import type { MockOptions } from "../../mock-server/index.ts";
import { isBuiltIn } from "../../specs/scenario.ts";

/** Where a page finds the sidecar on its own origin. */
export const DEFAULT_PATH = "/ucl";

/** With one slash at its start and none at its end. */
export function mountPath(path: string): string {
  const name = path.replace(/^\/+|\/+$/g, "");
  if (!name || /[?#:]/.test(name))
    throw new TypeError(`The sidecar's path must be like ${DEFAULT_PATH}, not "${path}"`);
  return `/${name}`;
}

/** Makes a scenario's path relative to a project's folder, wherever the command was run. */
export function scenarioIn(folder: string, scenario: MockOptions["scenario"]): MockOptions["scenario"] {
  const placed = <Name>(name: Name) => (typeof name === "string" && !isBuiltIn(name) ? resolve(folder, name) : name);
  return typeof scenario === "object" ? { ...scenario, extends: placed(scenario.extends) } : placed(scenario);
}
