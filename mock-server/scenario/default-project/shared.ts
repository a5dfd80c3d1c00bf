import { isObject } from "../../core/json.ts";

export const text = { type: "string" };
export const texts = { type: "array", items: text };
export const oneOf = (...values: string[]) => ({ type: "string", enum: values });

export function object(properties: Record<string, object>, ...required: string[]) {
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

/** When the built-in project's past took place: fixed, so that every start is the same. */
export const LONG_AGO = Date.UTC(2025, 11, 31, 23);

export const FLOW = "pi-maestro-flow";

/** A list in the state, which a scenario or the control API may have set to anything. */
export function listIn<Item>(value: unknown): Item[] {
  return Array.isArray(value) ? (value.filter(isObject) as Item[]) : [];
}
