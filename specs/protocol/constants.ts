/** The names that `GET /state/:sub` answers. */
export const SUBSYSTEMS = ["workflow", "todos", "goal", "plan", "teammates", "swarm"] as const;
export type Subsystem = (typeof SUBSYSTEMS)[number];

/** The HTTP status that goes with each error code. */
export const ERROR_STATUS = {
  invalid_body: 400,
  invalid_args: 400,
  bad_request: 400,
  unauthorized: 403,
  permission_denied: 403,
  not_found: 404,
  not_invocable: 404,
  unknown_subsystem: 404,
  invoke_conflict: 409,
  stale_context: 409,
  stale_tool: 409,
  body_too_large: 413,
  rate_limited: 429,
  cancelled: 499,
  tool_error: 500,
  authorization_error: 500,
  internal: 500,
  no_context: 503,
  schema_unavailable: 503,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

export const DISCOVERY_FOLDER = ".workflow";
export const MAX_BODY_BYTES = 2 * 1024 * 1024;
export const RETAINED_EVENTS = 256;
export const RETAINED_BYTES = 2 * 1024 * 1024;
export const DEFAULT_HEARTBEAT_MS = 15_000;

/** The tools that a sidecar registers so that the `invoke` profile can run. */
export const FIXTURE_TOOLS = {
  echo: "conformance-echo",
  wait: "conformance-wait",
  progress: "conformance-progress",
  fail: "conformance-fail",
  denied: "conformance-denied",
  held: "conformance-held",
  inert: "conformance-inert",
  emit: "conformance-emit",
  setState: "conformance-set-state",
  log: "conformance-log",
} as const;
export type Fixture = keyof typeof FIXTURE_TOOLS;

/** The reason with which the gateway blocks `conformance-denied`. */
export const FIXTURE_DENIAL = "denied by conformance fixture";
