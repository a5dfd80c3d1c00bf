import { isObject } from "../../core/json.ts";

const TRUTH = new Map<unknown, boolean>([
  ["true", true],
  ["1", true],
  [1, true],
  ["false", false],
  ["0", false],
  [0, false],
  [null, false],
]);

/** Converts scalars toward the types of a schema, as pi does before it validates. What will not convert stays. */
export function coerce(schema: unknown, value: unknown): unknown {
  if (!isObject(schema) || value === undefined) return value;
  const scalar = value === null || typeof value !== "object";
  switch (schema.type) {
    case "string":
      return scalar ? String(value) : value;
    case "number":
    case "integer": {
      const number = scalar ? Number(value) : Number.NaN;
      if (!Number.isFinite(number)) return value;
      return schema.type === "integer" ? Math.trunc(number) : number;
    }
    case "boolean":
      return TRUTH.get(value) ?? value;
    case "array":
      return (Array.isArray(value) ? value : [value]).map((item) => coerce(schema.items, item));
    case "object": {
      const { properties } = schema;
      if (!isObject(value) || !isObject(properties)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, coerce(properties[key], field)]));
    }
    default:
      return value;
  }
}
