import { EXPOSURE_CHECKS } from "./auth/exposure.ts";
import { TOKEN_CHECKS } from "./auth/tokens.ts";
import { BODY_CHECKS } from "./body.ts";
import { CANCEL_CHECKS } from "./cancel.ts";
import type { Check } from "./check.ts";
import { CONCURRENCY_CHECKS, SLOT_CHECKS } from "./concurrency.ts";
import { CONVERSATION_CHECKS, CONVERSATION_RECORD_CHECKS } from "./conversation/content.ts";
import { LONG_CONVERSATION_CHECKS } from "./conversation/length.ts";
import { conversationStreamChecks } from "./conversation/stream.ts";
import { FILE_CHECKS } from "./discovery.ts";
import { ENVELOPE_CHECKS } from "./envelope.ts";
import { CALL_EVENT_CHECKS } from "./events/calls.ts";
import { DELIVERY_CHECKS } from "./events/delivery.ts";
import { READER_CHECKS } from "./events/readers.ts";
import { STREAM_CHECKS } from "./events/stream.ts";
import { GATEWAY_CHECKS } from "./gateway.ts";
import { HEALTH_CHECKS } from "./health.ts";
import { HTTP_CHECKS } from "./http.ts";
import { INVOCATION_CHECKS } from "./invoke.ts";
import { LIFECYCLE_CHECKS } from "./lifecycle.ts";
import { owningItsRoute } from "./missing-routes.ts";
import { MODEL_CHECK } from "./model.ts";
import { RACE_CHECKS } from "./race.ts";
import { REPLAY_CHECKS } from "./replay/cursor.ts";
import { RETENTION_CHECKS } from "./replay/retention.ts";
import { ROUTING_CHECKS } from "./routing.ts";
import { STATE_CHECKS } from "./state.ts";
import { TIMEOUT_CHECKS } from "./timeout.ts";
import { TOOL_CHECKS } from "./tools.ts";

/** Within a phase they start in this order: those that wait longest first, and the likelier to harm a sidecar the later. */
const WRITTEN: readonly Check[] = [
  STREAM_CHECKS,
  CONVERSATION_CHECKS,
  REPLAY_CHECKS,
  SLOT_CHECKS,
  CANCEL_CHECKS,
  TIMEOUT_CHECKS,
  RETENTION_CHECKS,
  ENVELOPE_CHECKS,
  TOOL_CHECKS,
  STATE_CHECKS,
  FILE_CHECKS,
  GATEWAY_CHECKS,
  TOKEN_CHECKS,
  INVOCATION_CHECKS,
  DELIVERY_CHECKS,
  CALL_EVENT_CHECKS,
  MODEL_CHECK,
  RACE_CHECKS,
  CONCURRENCY_CHECKS,
  HEALTH_CHECKS,
  HTTP_CHECKS,
  ROUTING_CHECKS,
  BODY_CHECKS,
  READER_CHECKS,
  LIFECYCLE_CHECKS,
  EXPOSURE_CHECKS,
].flat();

export const CHECKS: readonly Check[] = [
  ...WRITTEN.map(owningItsRoute),
  ...conversationStreamChecks(WRITTEN),
  ...CONVERSATION_RECORD_CHECKS,
  ...LONG_CONVERSATION_CHECKS,
];
