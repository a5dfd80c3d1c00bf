import { isObject, type JsonObject } from "../core/json.ts";

/** Captures the `!`s that make it plain text, and its path. */
const PLACEHOLDER = /\{\{(!*) *((?:args|count|text)(?:\.[\w.-]*)?|values\.\d+) *\}\}/g;

/**
 * Fills in each `{{path}}` in the strings of a value. A string that is one placeholder becomes the value itself, of
 * whatever type. A placeholder that names nothing stays as it is, and `{{!path}}` gives the text `{{path}}`.
 */
export function fill<T>(template: T, values: JsonObject): T {
  return mapStrings(template, (text) => fillText(text, values));
}

/** The template that `fill` turns into exactly this value. */
export function literal<T>(value: T): T {
  return mapStrings(value, (text) => text.replace(PLACEHOLDER, (placeholder) => placeholder.replace("{{", "{{!")));
}

/** The same template, in which each `{{values.N}}` counts that much higher. */
export function withValuesMoved<T>(template: T, by: number): T {
  return mapStrings(template, (text) =>
    text.replace(/(?<=\{\{ *values\.)\d+(?= *\}\})/g, (at) => `${Number(at) + by}`),
  );
}

export function hasPlaceholder(value: unknown): boolean {
  return typeof value === "string" && value.search(PLACEHOLDER) >= 0;
}

/** For a field that must remain text after `fill`. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function mapStrings<T>(value: T, change: (text: string) => unknown): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapStrings(field, change)])) as T;
}

function fillText(text: string, values: JsonObject): unknown {
  const [first] = text.matchAll(PLACEHOLDER);
  const whole = first?.[0] === text && !first[1] ? lookUp(first[2] ?? "", values) : undefined;
  if (whole !== undefined) return whole;
  return text.replace(PLACEHOLDER, (placeholder, escapes: string, path: string) => {
    if (escapes) return placeholder.replace("!", "");
    const value = lookUp(path, values);
    return value === undefined ? placeholder : asText(value);
  });
}

function lookUp(path: string, values: JsonObject): unknown {
  // A function stands for values that are made on demand.
  const step = (value: unknown, key: string) =>
    typeof value === "function" ? value(key) : Object.getOwnPropertyDescriptor(value ?? {}, key)?.value;
  return path.split(".").reduce(step, values);
}
