// What a form holds while it is filled in, and how that becomes a call's arguments.
import { isRecord, parseJson } from "../ui/format.ts";
import type { Member, Shape } from "./shape.ts";

/** The text of a box, the drafts of a list's items or an object's fields, or JSON that the schema does not expect. */
export type Draft = string | Draft[] | { fields: Record<string, Draft> } | { json: string };

const JSON_SHAPE: Shape = { kind: "json" };

export const textOf = (draft: Draft) => (typeof draft === "string" ? draft : "");
export const itemsOf = (draft: Draft) => (Array.isArray(draft) ? draft : []);
export const fieldsOf = (draft: Draft) => (isRecord(draft) && "fields" in draft ? draft.fields : {});
export const jsonOf = (draft: Draft) => (isRecord(draft) && "json" in draft ? draft.json : undefined);
export const fieldOf = (draft: Draft, name: string) =>
  (Object.hasOwn(fieldsOf(draft), name) && fieldsOf(draft)[name]) || "";

/** The schema's members, and after them any others that the draft has. */
export function membersIn(declared: Member[], draft: Draft): Member[] {
  const others = Object.keys(fieldsOf(draft)).filter((name) => !declared.some((member) => member.name === name));
  return [...declared, ...others.map((name) => ({ name, shape: JSON_SHAPE, isRequired: false }))];
}

export function isBlank(draft: Draft): boolean {
  if (typeof draft === "string" || Array.isArray(draft)) return draft.length === 0;
  return "fields" in draft && Object.values(draft.fields).every(isBlank);
}

/** An optional field that is blank is left out. */
export function toValue(shape: Shape, draft: Draft, name: string): unknown {
  const json = jsonOf(draft);
  if (json !== undefined) return parseJson(json, name);
  switch (shape.kind) {
    case "text":
      return textOf(draft);
    case "list":
      return itemsOf(draft).map((item) => toValue(shape.item, item, name));
    case "object": {
      const given = membersIn(shape.members, draft).filter(
        (member) => member.isRequired || !isBlank(fieldOf(draft, member.name)),
      );
      return Object.fromEntries(given.map(({ name, shape }) => [name, toValue(shape, fieldOf(draft, name), name)]));
    }
    default:
      if (isBlank(draft)) return null;
      return shape.kind === "number" ? Number(draft) : parseJson(textOf(draft), name);
  }
}

/** The reverse of `toValue`. What its control cannot hold stays JSON, so nothing is lost. */
export function toDraft(shape: Shape, value: unknown, isRequired = true): Draft {
  const json = JSON.stringify(value);
  if (isRequired && json === JSON.stringify(toValue(shape, "", ""))) return "";
  const draft = inControl(shape, value, json);
  return draft === undefined || (isBlank(draft) && !isRequired) ? { json } : draft;
}

function inControl(shape: Shape, value: unknown, json: string): Draft | undefined {
  switch (shape.kind) {
    case "json":
      return json;
    case "text":
      // A text box would turn a carriage return into a line feed.
      return typeof value === "string" && !value.includes("\r") ? value : undefined;
    case "number":
      return typeof value === "number" ? json : undefined;
    case "choice":
      return shape.choices.some((choice) => JSON.stringify(choice) === json) ? json : undefined;
    case "list":
      return Array.isArray(value) ? value.map((item) => toDraft(shape.item, item)) : undefined;
    case "object": {
      if (!isRecord(value)) return undefined;
      const fields = Object.entries(value).map(([name, inner]) => {
        const member = shape.members.find((other) => other.name === name);
        return [name, toDraft(member?.shape ?? JSON_SHAPE, inner, member?.isRequired ?? false)];
      });
      return { fields: Object.fromEntries(fields) };
    }
  }
}

/** What is left of a draft after its call. An optional field that stayed would go unnoticed into the next call. */
export function requiredPart(shape: Shape, draft: Draft): Draft {
  if (shape.kind !== "object" || jsonOf(draft) !== undefined) return draft;
  const required = shape.members.filter(({ isRequired }) => isRequired);
  return {
    fields: Object.fromEntries(required.map(({ name, shape }) => [name, requiredPart(shape, fieldOf(draft, name))])),
  };
}
