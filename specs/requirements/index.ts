import { CLIENT_REQUIREMENTS } from "./client.ts";
import { REDUCER_REQUIREMENTS } from "./reducer.ts";
import type { Requirement } from "./requirement.ts";
import { AUTH_REQUIREMENTS } from "./sidecar/auth.ts";
import { CONVERSATION_REQUIREMENTS } from "./sidecar/conversation.ts";
import { EVENT_REQUIREMENTS } from "./sidecar/events.ts";
import { HTTP_REQUIREMENTS } from "./sidecar/http.ts";
import { INVOCATION_REQUIREMENTS } from "./sidecar/invocation.ts";
import { LIFECYCLE_REQUIREMENTS } from "./sidecar/lifecycle.ts";
import { READING_REQUIREMENTS } from "./sidecar/reading.ts";
import { VALIDATE_REQUIREMENTS } from "./validate.ts";

/** The requirements on a sidecar, by the section of docs/spec.md that states them. */
export const SIDECAR_SECTIONS = {
  http: HTTP_REQUIREMENTS,
  auth: AUTH_REQUIREMENTS,
  reading: READING_REQUIREMENTS,
  invocation: INVOCATION_REQUIREMENTS,
  events: EVENT_REQUIREMENTS,
  lifecycle: LIFECYCLE_REQUIREMENTS,
  conversation: CONVERSATION_REQUIREMENTS,
};

export const SIDECAR_REQUIREMENTS: readonly Requirement[] = Object.values(SIDECAR_SECTIONS).flat();

export const REQUIREMENTS: readonly Requirement[] = [
  ...SIDECAR_REQUIREMENTS,
  ...CLIENT_REQUIREMENTS,
  ...REDUCER_REQUIREMENTS,
  ...VALIDATE_REQUIREMENTS,
];
