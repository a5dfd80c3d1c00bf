import { AUTH_REQUIREMENTS } from "./auth.ts";
import { BODY_REQUIREMENTS } from "./body.ts";
import { CANCEL_REQUIREMENTS } from "./cancel.ts";
import { CONCURRENCY_REQUIREMENTS } from "./concurrency.ts";
import { CONVERSATION_REQUIREMENTS } from "./conversation.ts";
import { DISCOVERY_REQUIREMENTS } from "./discovery.ts";
import { ENVELOPE_REQUIREMENTS } from "./envelope.ts";
import { EVENTS_REQUIREMENTS } from "./events.ts";
import { GATEWAY_REQUIREMENTS } from "./gateway.ts";
import { HEALTH_REQUIREMENTS } from "./health.ts";
import { HTTP_REQUIREMENTS } from "./http.ts";
import { INVOKE_REQUIREMENTS } from "./invoke.ts";
import { MODEL_REQUIREMENTS } from "./model.ts";
import { RACE_REQUIREMENTS } from "./race.ts";
import { REPLAY_REQUIREMENTS } from "./replay.ts";
import { RESTART_REQUIREMENTS } from "./restart.ts";
import { ROUTING_REQUIREMENTS } from "./routing.ts";
import { SHUTDOWN_REQUIREMENTS } from "./shutdown.ts";
import { STATE_REQUIREMENTS } from "./state.ts";
import { TIMEOUT_REQUIREMENTS } from "./timeout.ts";
import { TOOLS_REQUIREMENTS } from "./tools.ts";

/** The requirements on a sidecar, by the section of docs/spec.md that states them. */
export const SIDECAR_SECTIONS = {
  http: [...ENVELOPE_REQUIREMENTS, ...HTTP_REQUIREMENTS, ...ROUTING_REQUIREMENTS, ...BODY_REQUIREMENTS],
  auth: AUTH_REQUIREMENTS,
  reading: [...HEALTH_REQUIREMENTS, ...TOOLS_REQUIREMENTS, ...STATE_REQUIREMENTS],
  invocation: [
    ...INVOKE_REQUIREMENTS,
    ...GATEWAY_REQUIREMENTS,
    ...CANCEL_REQUIREMENTS,
    ...TIMEOUT_REQUIREMENTS,
    ...CONCURRENCY_REQUIREMENTS,
  ],
  events: [...EVENTS_REQUIREMENTS, ...REPLAY_REQUIREMENTS, ...MODEL_REQUIREMENTS, ...RACE_REQUIREMENTS],
  lifecycle: [...DISCOVERY_REQUIREMENTS, ...SHUTDOWN_REQUIREMENTS, ...RESTART_REQUIREMENTS],
  conversation: CONVERSATION_REQUIREMENTS,
};
