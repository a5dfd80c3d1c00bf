import toolArgs from "../../../specs/schemas/pi-tool-args.json" with { type: "json" };
import { isObject } from "../../core/json.ts";

/** The schema of each of pi's tools, by the tool's name. */
export const PARAMETERS = toolArgs.properties;

/** When the built-in project's past took place: fixed, so that every start is the same. */
export const LONG_AGO = Date.UTC(2025, 11, 31, 23);

export const FLOW = "pi-maestro-flow";

/** A list in the state, which a scenario or the control API may have set to anything. */
export function listIn<Item>(value: unknown): Item[] {
  return Array.isArray(value) ? (value.filter(isObject) as Item[]) : [];
}
