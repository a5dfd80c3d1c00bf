import { AFTER_USE_CHECK } from "./after-use.ts";
import { ARGUMENT_CHECKS } from "./arguments.ts";
import { AUTH_CHECKS } from "./auth.ts";
import { BODY_CHECKS } from "./bodies.ts";
import { CALL_EVENT_CHECKS } from "./call-events.ts";
import { CANCEL_CHECKS } from "./cancel.ts";
import type { Check } from "./check.ts";
import { CONCURRENCY_CHECKS } from "./concurrency.ts";
import { CONVERSATION_CHECKS } from "./conversation.ts";
import { DELIVERY_CHECKS } from "./delivery.ts";
import { DISCOVERY_CHECKS } from "./discovery.ts";
import { ENVELOPE_CHECKS } from "./envelope.ts";
import { EXPOSURE_CHECKS } from "./exposure.ts";
import { GATEWAY_CHECKS } from "./gateway.ts";
import { HEALTH_CHECKS } from "./health.ts";
import { INVOCATION_CHECKS } from "./invocation.ts";
import { INVOKE_ID_CHECKS } from "./invoke-ids.ts";
import { MODEL_CHECK } from "./model.ts";
import { REPLAY_CHECKS } from "./replay.ts";
import { RESTART_CHECKS } from "./restart.ts";
import { RETENTION_CHECKS } from "./retention.ts";
import { ROUTING_CHECKS } from "./routing.ts";
import { SHUTDOWN_CHECKS } from "./shutdown.ts";
import { SLOT_CHECKS } from "./slots.ts";
import { STALLED_READER_CHECKS } from "./stalled-reader.ts";
import { STATE_CHECKS } from "./state.ts";
import { STREAM_CHECKS } from "./stream.ts";
import { STAYS_UP_CHECK, SURVIVAL_CHECKS } from "./survival.ts";
import { TIMEOUT_CHECKS } from "./timeouts.ts";
import { TOOL_CHECKS } from "./tools.ts";

/** Those that can overlap run first, then those that run alone, in this order: the likelier to harm a sidecar, the later. */
export const CHECKS: readonly Check[] = [
  STREAM_CHECKS,
  ENVELOPE_CHECKS,
  HEALTH_CHECKS,
  TOOL_CHECKS,
  STATE_CHECKS,
  DISCOVERY_CHECKS,
  TIMEOUT_CHECKS,
  CANCEL_CHECKS,
  GATEWAY_CHECKS,
  INVOKE_ID_CHECKS,
  AUTH_CHECKS,
  EXPOSURE_CHECKS,
  INVOCATION_CHECKS,
  ARGUMENT_CHECKS,
  DELIVERY_CHECKS,
  CALL_EVENT_CHECKS,
  REPLAY_CHECKS,
  RETENTION_CHECKS,
  MODEL_CHECK,
  SLOT_CHECKS,
  CONCURRENCY_CHECKS,
  AFTER_USE_CHECK,
  SURVIVAL_CHECKS,
  ROUTING_CHECKS,
  BODY_CHECKS,
  STALLED_READER_CHECKS,
  CONVERSATION_CHECKS,
  STAYS_UP_CHECK,
  SHUTDOWN_CHECKS,
  RESTART_CHECKS,
].flat();
