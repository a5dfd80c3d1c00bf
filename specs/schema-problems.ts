// Turns Ajv's errors into our messages. It needs no Ajv itself, so precompiled validators use it too.
import type { ErrorObject } from "ajv";

/** One way in which a value differs from its schema. */
export interface SchemaProblem {
  /** A JSON path such as `$.turn.parts[0].type`. */
  path: string;
  /** The same place as keys and indexes. */
  segments: (string | number)[];
  message: string;
}

/** Lists a value's problems, one for each wrong field. */
export type Validator = (value: unknown) => SchemaProblem[];

type CompiledSchema = ((value: unknown) => boolean) & { errors?: ErrorObject[] | null };

export function problemsOf(validate: CompiledSchema, value: unknown): SchemaProblem[] {
  if (validate(value)) return [];
  const problems = new Map<string, SchemaProblem>();
  // An `if` error only repeats that a union's branch failed. A later error at a path (`enum` after `type`) says more.
  for (const error of validate.errors ?? []) {
    if (error.keyword === "if") continue;
    const problem = describe(error);
    problems.set(problem.path, problem);
  }
  return [...problems.values()];
}

export function jsonPath(segments: readonly (string | number)[]): string {
  const step = (key: string | number) =>
    typeof key === "string" && /^[A-Za-z_][\w-]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return `$${segments.map(step).join("")}`;
}

function describe(error: ErrorObject): SchemaProblem {
  const segments = error.instancePath
    .split("/")
    .slice(1)
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key.replaceAll("~1", "/").replaceAll("~0", "~")));
  const field: string | undefined = error.params.missingProperty ?? error.params.additionalProperty;
  if (field !== undefined) segments.push(field);
  return { path: jsonPath(segments), segments, message: messageFor(error) };
}

function messageFor({ keyword, params, message }: ErrorObject): string {
  switch (keyword) {
    case "required":
      return "is missing";
    case "additionalProperties":
      return "is not a known field";
    case "const":
      return `must be ${JSON.stringify(params.allowedValue)}`;
    case "enum":
      return `must be one of ${params.allowedValues.map((value: unknown) => JSON.stringify(value)).join(", ")}`;
    case "type":
      return `must be ${[params.type].flat().join(" or ")}`;
    default:
      return message ?? `breaks ${keyword}`;
  }
}
