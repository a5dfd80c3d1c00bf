import loadValidator from "./load-validator.cjs";
import { problemsOf, type SchemaProblem } from "./schema-problems.ts";

export { jsonPath, type SchemaProblem, type Validator } from "./schema-problems.ts";

/** The files in schemas/ that the build compiles, since that would cost a run hundreds of milliseconds. */
export const PRECOMPILED = [
  ...(["envelope", "health", "tool-list", "state", "invoke-result", "cancel-result", "discovery-file"] as const),
  ...(["tool-invoked", "tool-progress", "state-changed", "server-close", "adapter-emit"] as const),
  ...(["cancel-request", "message-request", "scenario", "pi-state", "pi-events"] as const),
];
export type SchemaName = (typeof PRECOMPILED)[number];

const loaded = new Map<SchemaName, ReturnType<typeof loadValidator>>();

export function problemsUnder(schema: SchemaName, value: unknown): SchemaProblem[] {
  const validate = loaded.get(schema) ?? loadValidator(schema);
  loaded.set(schema, validate);
  return problemsOf(validate, value);
}
