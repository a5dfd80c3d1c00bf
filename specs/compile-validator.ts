import { Ajv, type Options, type ValidateFunction } from "ajv";
import { problemsOf, type Validator } from "./schema-problems.ts";
import { withBranchesChosen } from "./schema-unions.ts";

// Our schemas are checked against the meta-schema in a test, which saves compiling it on every run.
export const AJV_OPTIONS: Options = {
  allErrors: true,
  meta: false,
  validateSchema: false,
  strict: false,
  logger: false,
};

export function compile(schema: object): ValidateFunction {
  return new Ajv({ ...AJV_OPTIONS, code: { optimize: false } }).compile(withBranchesChosen(schema));
}

/** Makes the validator of a draft-07 schema. It compiles on first use. */
export function validatorFor(schema: object): Validator {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= compile(schema);
    return problemsOf(validate, value);
  };
}
