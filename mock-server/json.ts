export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON text, in which `undefined` is `null`. It throws for what JSON cannot hold, such as a cycle. */
export function toJson(value: unknown): string {
  return JSON.stringify(value) ?? "null";
}

/** A value as a client would receive it, and safe from later edits of the original. */
export function jsonCopy<T>(value: T): T {
  return JSON.parse(toJson(value));
}
