import { Ajv, type AnySchema, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { withBranchesChosen } from "../../specs/schema-unions.ts";
import { isObject } from "./json.ts";

const OPTIONS: Options = { strict: false, validateFormats: false, meta: false, validateSchema: false, logger: false };

/** Says what is wrong with a value, if anything, and calls it `label`. */
export type ArgsCheck = (value: unknown, label?: string) => string | undefined;

const checks = new WeakMap<object, ArgsCheck>();

/** Compiles a tool's `parameters`, once. It throws if they are no usable schema. */
export function argsCheck(schema: unknown): ArgsCheck {
  if (!isObject(schema)) return () => (schema === false ? "the tool accepts no arguments at all" : undefined);
  const check = checks.get(schema) ?? describing(compile(schema));
  checks.set(schema, check);
  return check;
}

function compile(schema: Record<string, unknown>): ValidateFunction {
  const draft = String(schema.$schema);
  const Dialect = draft.includes("2020") ? Ajv2020 : draft.includes("2019") ? Ajv2019 : Ajv;
  // An instance for each schema, since two tools may use the same `$id`.
  return new Dialect(OPTIONS).compile({ ...withBranchesChosen(schema), $async: false } as AnySchema);
}

function describing(validate: ValidateFunction): ArgsCheck {
  return (value, label = "args") => {
    // The last error sums up a union, but that of an `if` says only that something further in was wrong.
    const error = validate(value) ? undefined : validate.errors?.findLast(({ keyword }) => keyword !== "if");
    if (!error) return undefined;
    const detail = error.params.additionalProperty ?? error.params.allowedValues?.join(", ");
    return `${label}${error.instancePath.replaceAll("/", ".")} ${error.message}${detail ? `: ${detail}` : ""}`;
  };
}
