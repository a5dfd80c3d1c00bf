import { isObject, type JsonObject } from "../json.ts";

const PLACEHOLDER = /\{\{ *([\w.-]+) *\}\}/g;

/**
 * Fills in each `{{path}}` in the strings of a value. A string that is one placeholder becomes the value itself, of
 * whatever type. A placeholder that names nothing stays as it is.
 */
export function fill<T>(template: T, values: JsonObject): T {
  if (typeof template === "string") return fillText(template, values) as T;
  if (Array.isArray(template)) return template.map((item) => fill(item, values)) as T;
  if (!isObject(template)) return template;
  return Object.fromEntries(Object.entries(template).map(([key, field]) => [key, fill(field, values)])) as T;
}

/** For a field that must remain text after `fill`. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function fillText(text: string, values: JsonObject): unknown {
  const [first] = text.matchAll(PLACEHOLDER);
  const whole = first?.[0] === text ? lookUp(first[1] ?? "", values) : undefined;
  if (whole !== undefined) return whole;
  return text.replace(PLACEHOLDER, (placeholder, path: string) => {
    const value = lookUp(path, values);
    return value === undefined ? placeholder : asText(value);
  });
}

function lookUp(path: string, values: JsonObject): unknown {
  const step = (value: unknown, key: string) => Object.getOwnPropertyDescriptor(value ?? {}, key)?.value;
  return path.split(".").reduce(step, values);
}
