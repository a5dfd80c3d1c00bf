// Which controls a JSON Schema calls for.
import { isRecord } from "../ui/format.ts";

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
