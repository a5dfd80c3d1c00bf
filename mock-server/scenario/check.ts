// What `validate` calls. Each function lists all that is wrong, and nothing for a good scenario.
import type { Finding } from "../../specs/report.ts";
import { readScenarioFile, readScenarioText } from "./read.ts";

/** YAML, JSON, or a TS or JS module, which is run. */
export async function checkScenarioFile(path: string): Promise<Finding[]> {
  return (await readScenarioFile(path)).findings;
}

/** YAML or JSON. `file` names it, and is where its saved streams are looked for. */
export function checkScenarioText(text: string, file: string): Finding[] {
  return readScenarioText(text, file).findings;
}
