import { isObject } from "../data.ts";

/** This runs after every event. Longer lists are only ever compared with a model, which needs no shape. */
const ENTRIES_LOOKED_AT = 32;

function listProblem(list: unknown, field: string, key: "id" | "messageId"): string | undefined {
  if (!Array.isArray(list)) return `\`${field}\` is not an array`;
  for (let index = Math.min(list.length, ENTRIES_LOOKED_AT) - 1; index >= 0; index--) {
    // A named field is read much faster than a computed one.
    const name = key === "id" ? list[index]?.id : list[index]?.messageId;
    if (typeof name !== "string") return `an entry of \`${field}\` has no \`${key}\``;
  }
  return undefined;
}

function objectProblem(value: unknown): string {
  return value instanceof Promise ? "it is a promise, and a reducer is synchronous" : "it is not an object";
}

/** What keeps the laws from reading a value as a `ViewState`, if anything. */
export function viewProblem(value: unknown): string | undefined {
  if (!isObject(value) || value instanceof Promise) return objectProblem(value);
  return listProblem(value.turns, "turns", "id") ?? listProblem(value.notices, "notices", "id");
}

export function liveProblem(value: unknown): string | undefined {
  if (!isObject(value) || value instanceof Promise) return objectProblem(value);
  return isObject(value.view)
    ? (viewProblem(value.view) ?? listProblem(value.previews, "previews", "messageId"))
    : "it has no `view`";
}
