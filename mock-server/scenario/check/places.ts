import { isObject, type JsonObject, type Segments } from "../../core/json.ts";

export function valueAt(root: unknown, segments: Segments): unknown {
  return segments.reduce((value: unknown, key) => Object(value)[key], root);
}

/** The objects in a list or a map, with their places. Anything else has been reported by the schema. */
export function objectsIn(collection: unknown, at: Segments): [JsonObject, Segments][] {
  const entries = Array.isArray(collection)
    ? [...collection.entries()]
    : Object.entries(isObject(collection) ? collection : {});
  return entries.flatMap(([key, value]) => (isObject(value) ? [[value, [...at, key]]] : []));
}
