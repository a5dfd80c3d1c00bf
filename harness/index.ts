// The entry `ucl-conformance`. Nothing here prints or exits.

export { validatorFor } from "../specs/compile-validator.ts";
export type * from "../specs/report.ts";
export { REQUIREMENTS } from "../specs/requirements/index.ts";
export type { Requirement } from "../specs/requirements/requirement.ts";
export { UserError } from "../specs/user-error.ts";
export type { SchemaProblem, Validator } from "../specs/validator.ts";
export { type ClientObject, type ClientOptions, type ClientSubject, checkClient } from "./client/index.ts";
export { type ValidateFramesOptions, type ValidateOptions, validateFiles, validateFrames } from "./files/index.ts";
export { checkReducer, type ReducerOptions, type ReducerSubject } from "./reducer/index.ts";
export * from "./report/index.ts";
export { checkSidecar } from "./sidecar/index.ts";
export type { Probe, SidecarOptions } from "./sidecar/run/options.ts";
