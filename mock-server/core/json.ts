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

export type Segments = (string | number)[];

/** One thing that is wrong with a value, and where. */
export interface Problem {
  segments: Segments;
  message: string;
}

export const MAX_DEPTH = 200;
const MAX_LENGTH = 64 * 1024 * 1024;
/** What each value counts for beside its text, which bounds the time that a walk takes. */
const VALUE_LENGTH = 16;

/** Finds what JSON cannot hold, and what is too deep or, with its shared parts written out, too long to handle. */
export function jsonProblem(root: unknown, allowsFunction = (_at: Segments) => false): Problem | undefined {
  const segments: Segments = [];
  let length = 0;
  function visit(value: unknown): string | undefined {
    length += VALUE_LENGTH + (typeof value === "string" ? value.length : 0);
    if (length > MAX_LENGTH) return "makes the whole too large, with every alias written out";
    if (segments.length > MAX_DEPTH) return `is nested over ${MAX_DEPTH} deep, or contains itself`;
    if (typeof value === "number") return Number.isFinite(value) ? undefined : `is ${value}, which JSON cannot hold`;
    if (typeof value === "string" || typeof value === "boolean" || value === null || value === undefined) return;
    if (typeof value === "function" && allowsFunction(segments)) return undefined;
    if (typeof value !== "object") return `is a ${typeof value}, which JSON cannot hold`;
    if (value instanceof Map || value instanceof Set) return "is a Map or a Set, which JSON cannot hold";
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      length += typeof key === "string" ? key.length : 0;
      segments.push(key);
      const message = visit((value as JsonObject)[key]);
      if (message) return message;
      segments.pop();
    }
    return undefined;
  }
  const message = visit(root);
  return message === undefined ? undefined : { segments: segments.slice(0, 8), message };
}

/** JSON text with its strings taken out, so that what they hold is not mistaken for syntax. */
export const withoutStrings = (json: string) => json.replace(/\\./g, "").replace(/"[^"]*"/g, "");

export function valueAt(root: unknown, segments: Segments): unknown {
  return segments.reduce((value: unknown, key) => Object(value)[key], root);
}

/** The objects in a list or a map, with their places. Anything else is passed over. */
export function objectsIn(collection: unknown, at: Segments): [JsonObject, Segments][] {
  const entries = Array.isArray(collection)
    ? [...collection.entries()]
    : Object.entries(isObject(collection) ? collection : {});
  return entries.flatMap(([key, value]) => (isObject(value) ? [[value, [...at, key]]] : []));
}
