import { CLIENT_REQUIREMENTS } from "./client.ts";
import { REDUCER_REQUIREMENTS } from "./reducer.ts";
import type { Requirement } from "./requirement.ts";
import { SIDECAR_SECTIONS } from "./sidecar/index.ts";
import { VALIDATE_REQUIREMENTS } from "./validate.ts";

export { SIDECAR_SECTIONS };

export const SIDECAR_REQUIREMENTS: readonly Requirement[] = Object.values(SIDECAR_SECTIONS).flat();

export const REQUIREMENTS: readonly Requirement[] = [
  ...SIDECAR_REQUIREMENTS,
  ...CLIENT_REQUIREMENTS,
  ...REDUCER_REQUIREMENTS,
  ...VALIDATE_REQUIREMENTS,
];
