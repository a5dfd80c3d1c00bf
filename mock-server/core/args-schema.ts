import type { Options, ValidateFunction } from "ajv/dist/2020.js";
import { withBranchesChosen } from "../../specs/schema-unions.ts";
import { isObject, type JsonObject } from "./json.ts";
import { asDraft2020 } from "./json-schema/dialects.ts";
import { patternOf } from "./json-schema/patterns.ts";
import loadAjv from "./load-ajv.cjs";

const OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  logger: false,
  // Or every object would seem to have a field named `constructor`.
  ownProperties: true,
  code: { optimize: false, regExp: Object.assign((source: string) => patternOf(source), { code: "patternOf" }) },
};

/** Says what is wrong with a value, if anything, and calls it `label`. */
export type ArgsCheck = (value: unknown, label?: string) => string | undefined;

const checks = new WeakMap<object, ArgsCheck>();

/** The check of a tool's `parameters`. It throws if they are no usable schema, and compiles them only on first use. */
export function argsCheck(schema: unknown): ArgsCheck {
  if (!isObject(schema)) return () => (schema === false ? "the tool accepts no arguments at all" : undefined);
  const check = checks.get(schema) ?? checkOf(asDraft2020(schema));
  checks.set(schema, check);
  return check;
}

function checkOf(schema: JsonObject): ArgsCheck {
  let validate: ValidateFunction | undefined;
  return (value, label = "args") => {
    validate ??= compile(schema);
    // The last error sums up a union, but that of an `if` says only that something further in was wrong.
    const error = validate(value) ? undefined : validate.errors?.findLast(({ keyword }) => keyword !== "if");
    if (!error) return undefined;
    const { additionalProperty, unevaluatedProperty, allowedValues } = error.params;
    const detail = additionalProperty ?? unevaluatedProperty ?? allowedValues?.join(", ");
    return `${label}${error.instancePath.replaceAll("/", ".")} ${error.message}${detail ? `: ${detail}` : ""}`;
  };
}

/** An Ajv keeps all that it has compiled, so each schema gets one of its own, which goes when the schema does. */
function compile(schema: JsonObject): ValidateFunction {
  const { Ajv2020, str } = loadAjv();
  return new Ajv2020(OPTIONS)
    .removeKeyword("multipleOf")
    .addKeyword({
      keyword: "multipleOf",
      type: "number",
      validate: isMultipleOf,
      errors: false,
      error: { message: ({ schemaCode }) => str`must be a multiple of ${schemaCode}` },
    })
    .compile(withBranchesChosen(schema));
}

/** A number as JSON spells it: its digits, and the power of ten that they are to be multiplied by. */
function decimalOf(value: number): [digits: bigint, exponent: number] {
  const [mantissa = "", exponent] = value.toExponential().split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return [BigInt(whole + fraction), Number(exponent) - fraction.length];
}

/** Divides in decimal, since in binary 0.07 is no multiple of 0.01. */
function isMultipleOf(step: number, value: number): boolean {
  if (step === 0 || !Number.isFinite(value)) return false;
  const [[digits, exponent], [stepDigits, stepExponent]] = [decimalOf(value), decimalOf(step)];
  const scaled = (number: bigint, by: number) => number * 10n ** BigInt(Math.max(0, by));
  return scaled(digits, exponent - stepExponent) % scaled(stepDigits, stepExponent - exponent) === 0n;
}
