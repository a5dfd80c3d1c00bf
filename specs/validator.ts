import { Ajv, type Options, type ValidateFunction } from "ajv";
import { problemsOf, type Validator } from "./schema-problems.ts";
import { withBranchesChosen } from "./schema-unions.ts";

export { jsonPath, type SchemaProblem, type Validator } from "./schema-problems.ts";

// Our schemas are checked against the meta-schema in a test, which saves compiling it on every run.
export const AJV_OPTIONS: Options = {
  allErrors: true,
  meta: false,
  validateSchema: false,
  strict: false,
  logger: false,
};

/**
 * Makes the validator of a draft-07 schema. It compiles on first use, but where our own code passes an imported JSON
 * file, the build replaces the call with a precompiled validator.
 */
export function validatorFor(schema: object): Validator {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= new Ajv({ ...AJV_OPTIONS, code: { optimize: false } }).compile(withBranchesChosen(schema));
    return problemsOf(validate, value);
  };
}
