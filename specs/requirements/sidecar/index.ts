import { AUTH_REQUIREMENTS } from "./auth.ts";
import { CONVERSATION_REQUIREMENTS } from "./conversation.ts";
import { EVENTS_REQUIREMENTS } from "./events.ts";
import { HTTP_REQUIREMENTS } from "./http.ts";
import { INVOCATION_REQUIREMENTS } from "./invocation.ts";
import { LIFECYCLE_REQUIREMENTS } from "./lifecycle.ts";
import { READING_REQUIREMENTS } from "./reading.ts";

/** The requirements on a sidecar, by the section of docs/spec.md that states them. */
export const SIDECAR_SECTIONS = {
  http: HTTP_REQUIREMENTS,
  auth: AUTH_REQUIREMENTS,
  reading: READING_REQUIREMENTS,
  invocation: INVOCATION_REQUIREMENTS,
  events: EVENTS_REQUIREMENTS,
  lifecycle: LIFECYCLE_REQUIREMENTS,
  conversation: CONVERSATION_REQUIREMENTS,
};
