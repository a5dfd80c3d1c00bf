// What a form holds while it is filled in, and how that becomes a call's arguments.
import { isRecord, parseJson } from "../ui/format.ts";

/** The text of a box, or the drafts of a list's items or an object's fields. */
export type Draft = string | Draft[] | { [name: string]: Draft | undefined } | undefined;

export interface Member {
  name: string;
  shape: Shape;
  isRequired: boolean;
  description?: string;
}

/** The control that suits a schema. What no control suits is typed as JSON. */
export type Shape =
  | { kind: "text" | "number" | "json" }
  | { kind: "choice"; choices: unknown[] }
  | { kind: "list"; item: Shape }
  | { kind: "object"; members: Member[] };

export function shapeOf(schema: unknown): Shape {
  if (!isRecord(schema)) return { kind: "json" };
  const choices = choicesOf(schema);
  if (choices) return { kind: "choice", choices };
  if (schema.type === "string") return { kind: "text" };
  if (schema.type === "number" || schema.type === "integer") return { kind: "number" };
  if (schema.type === "array") return { kind: "list", item: shapeOf(schema.items) };
  if (!isRecord(schema.properties)) return { kind: "json" };
  const members = Object.entries(schema.properties).map(([name, inner]) => ({
    name,
    shape: shapeOf(inner),
    isRequired: Array.isArray(schema.required) && schema.required.includes(name),
    description: isRecord(inner) && typeof inner.description === "string" ? inner.description : undefined,
  }));
  return { kind: "object", members };
}

function choicesOf(schema: Record<string, unknown>): unknown[] | undefined {
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.type === "boolean") return [true, false];
  // TypeBox, in which pi's tools are declared, writes an enum as a union of constants.
  const union = schema.anyOf ?? schema.oneOf;
  const isEnum = Array.isArray(union) && union.every((option) => isRecord(option) && "const" in option);
  return isEnum ? union.map((option) => option.const) : undefined;
}

export const textOf = (draft: Draft) => (typeof draft === "string" ? draft : "");
export const itemsOf = (draft: Draft) => (Array.isArray(draft) ? draft : []);
export const fieldsOf = (draft: Draft) => (typeof draft === "object" && !Array.isArray(draft) ? draft : {});
export const fieldOf = (draft: Draft, name: string) =>
  Object.hasOwn(fieldsOf(draft), name) ? fieldsOf(draft)[name] : undefined;

export function isBlank(draft: Draft): boolean {
  if (typeof draft !== "object") return !draft;
  return Array.isArray(draft) ? draft.length === 0 : Object.values(draft).every(isBlank);
}

/** An optional field that is blank is left out. */
export function toValue(shape: Shape, draft: Draft, name: string): unknown {
  switch (shape.kind) {
    case "text":
      return textOf(draft);
    case "list":
      return itemsOf(draft).map((item) => toValue(shape.item, item, name));
    case "object": {
      const given = shape.members.filter((member) => member.isRequired || !isBlank(fieldOf(draft, member.name)));
      return Object.fromEntries(given.map(({ name, shape }) => [name, toValue(shape, fieldOf(draft, name), name)]));
    }
    default:
      if (isBlank(draft)) return null;
      return shape.kind === "number" ? Number(draft) : parseJson(textOf(draft), name);
  }
}
