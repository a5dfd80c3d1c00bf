import type { Wrapper } from "../core/api.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import type { Output } from "../scenario/project.ts";

/** A way in which the mock differs from the plain core. It wraps the core on the client's side, the scenario's, or both. */
export interface Behaviour extends Wrapper {
  /** Changes each scenario before it is played. */
  scenario?(definition: ScenarioDefinition): ScenarioDefinition;
  output?(output: Output): Output;
}
