// The entry `ucl-conformance`. Nothing here prints or exits.
export type * from "../specs/report.ts";
export { REQUIREMENTS } from "../specs/requirements/index.ts";
export type { Requirement } from "../specs/requirements/requirement.ts";
export { UserError } from "../specs/user-error.ts";
export { type SchemaProblem, type Validator, validatorFor } from "../specs/validator.ts";
export { checkReducer, type ReducerOptions, type ReducerSubject } from "./laws/index.ts";
export * from "./report/index.ts";
export { checkSidecar } from "./runner/check-sidecar.ts";
export type { SidecarOptions } from "./runner/options.ts";
export type { Probe } from "./steps/sidecar.ts";
export { type ValidateOptions, validateFiles } from "./validate/index.ts";
