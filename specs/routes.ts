// The routes of a sidecar and of the mock's control API. Both OpenAPI files and the spec's tables are made from this.
import type { ControlRoutes, FeedEvents, JournalEntry, JournalFilter, MockCall } from "./control.ts";
import type { AdapterEmit, StreamEvent } from "./conversation/contract.ts";
import { ERROR_STATUS, SUBSYSTEMS } from "./protocol/constants.ts";
import type { GuiStateSnapshot } from "./protocol/contract.ts";
import type * as wire from "./protocol/wire.ts";

/** What travels on each route: a `query` or a `body`, and a `result` or a stream's `events` by name. */
export interface SidecarShapes {
  "GET /health": { result: wire.Health };
  "GET /tools": { result: wire.ToolList };
  "POST /tools/:name": { body: wire.InvokeRequest; result: wire.InvokeResult };
  "POST /cancel": { body: wire.CancelRequest; result: wire.CancelResult };
  "GET /state": { result: GuiStateSnapshot };
  "GET /state/:sub": { result: wire.SubsystemResult };
  "GET /events": {
    events: {
      "state.changed": wire.StateChangedEvent;
      "tool.progress": wire.ToolProgressEvent;
      "tool.invoked": wire.ToolInvokedEvent;
      "server-close": wire.ServerCloseEvent;
    };
  };
  "GET /conversation": { result: StreamEvent[] };
  "GET /conversation/events": { events: Record<AdapterEmit["kind"], AdapterEmit> };
  "POST /conversation/messages": { body: wire.MessageRequest; result: wire.MessageResult };
}

export interface ControlShapes extends ControlRoutes {
  "GET /api/journal": { query: JournalFilter; result: JournalEntry[] };
  "GET /api/calls": { query: { name?: string }; result: MockCall[] };
  "GET /api/feed": { events: FeedEvents };
}

export interface Route {
  /** What a generated client calls it. */
  name: string;
  summary: string;
  /** Beside those that `errorsOf` gives every route. */
  errors?: RouteError[];
}

export const SIDECAR_ROUTES: Record<keyof SidecarShapes, Route> = {
  "GET /health": { name: "getHealth", summary: "Says that the sidecar is up, and names its session." },
  "GET /tools": { name: "listTools", summary: "Lists the agent's tools.", errors: ["no_context"] },
  "POST /tools/:name": {
    name: "callTool",
    summary: "Calls a tool, and answers when the call has ended.",
    errors: [
      "invalid_args",
      "permission_denied",
      "not_invocable",
      "invoke_conflict",
      "stale_context",
      "stale_tool",
      "rate_limited",
      "cancelled",
      "tool_error",
      "authorization_error",
      "no_context",
      "schema_unavailable",
    ],
  },
  "POST /cancel": {
    name: "cancelCall",
    summary: "Ends a call that is in flight.",
    errors: ["bad_request", "not_found"],
  },
  "GET /state": { name: "getState", summary: "Gives the whole state.", errors: ["no_context"] },
  "GET /state/:sub": {
    name: "getSubsystem",
    summary: 'Gives `{"<sub>": value}`, for one of the first six keys of `/state`.',
    errors: ["unknown_subsystem", "no_context"],
  },
  "GET /events": { name: "followEvents", summary: "Replays the retained events, and then sends live ones." },
  "GET /conversation": { name: "getConversation", summary: "Gives the persisted events.", errors: ["not_found"] },
  "GET /conversation/events": {
    name: "followConversation",
    summary:
      "Replays every persisted event after `Last-Event-ID`, or all of them, and then sends live events and previews.",
    errors: ["not_found"],
  },
  "POST /conversation/messages": {
    name: "sendMessage",
    summary: "Adds the user's turn, and gives its `id`.",
    errors: ["bad_request", "not_found", "rate_limited", "no_context"],
  },
};

const control = (name: string, summary: string, ...errors: RouteError[]): Route => ({
  name,
  summary,
  errors: ["bad_request", ...errors],
});

export const CONTROL_ROUTES: Record<keyof ControlShapes, Route> = {
  "GET /api/status": control(
    "getStatus",
    "Gives the sidecar's address, the scenarios, the faults and what waits for an answer.",
  ),
  "GET /api/journal": control("getJournal", "Gives the entries of the journal that match."),
  "POST /api/journal/wait": control("waitForEntry", "Gives the first entry that matches, past or future.", "timeout"),
  "POST /api/journal/clear": control("clearJournal", "Clears the journal of all but what is still running."),
  "GET /api/calls": control("getCalls", "Gives the calls so far, of one tool or of all."),
  "POST /api/calls/wait": control("waitForCall", "Gives the first call that matches, past or future.", "timeout"),
  "POST /api/holds/reached": control("reached", "Answers when something waits at a hold.", "timeout"),
  "POST /api/holds/release": control("release", "Lets go what waits at a hold, or else the next to come."),
  "POST /api/events": control("pushEvent", "Pushes an event."),
  "POST /api/state": control("setState", "Sets the keys that are given, and sends their events."),
  "POST /api/state/swap": control("swapState", "Sets the state only if it is still as expected."),
  "POST /api/conversation": control("emit", "Adds an event or a preview to the conversation."),
  "POST /api/approvals/:id": control("decide", "Allows or denies a call that waits.", "not_found"),
  "POST /api/questions/:id": control("answer", "Answers the questions of a call that waits.", "not_found"),
  "POST /api/scenario": control("useScenario", "Switches to another scenario."),
  "POST /api/use": control("use", "Lays part of a scenario over the one that plays."),
  "POST /api/reset": control("reset", "Starts the scenario afresh, and clears the journal."),
  "POST /api/stop": control("stop", "Takes the sidecar down."),
  "POST /api/start": control("start", "Starts a sidecar, unless one is running."),
  "POST /api/restart": control("restart", "Stops the sidecar, and starts another."),
  "GET /api/faults": control("getFaults", "Gives the faults in force, and describes each kind."),
  "POST /api/faults": control("setFaults", "Replaces all faults."),
  "POST /api/faults/change": control("changeFaults", "Changes some faults, and leaves the others as they are."),
  "POST /api/disrupt": control("disrupt", "Causes one fault, once."),
  "POST /api/clock": control("advanceClock", "Moves a manual clock on."),
  "GET /api/feed": { name: "followFeed", summary: "Replays the journal, and then sends new entries and the status." },
};

export const ROUTE_GROUPS = {
  protocol: "The routes that every sidecar has.",
  conversation: "An extension by ucl-conformance. The mock has these routes, and pi does not.",
  control: "Steers a running mock.",
};
export type RouteGroup = keyof typeof ROUTE_GROUPS;

export function groupOf(route: string): RouteGroup {
  if (route in CONTROL_ROUTES) return "control";
  return route.includes(" /conversation") ? "conversation" : "protocol";
}

/** The `:name` segments of the paths. */
export const PATH_PARAMETERS: Record<string, { description: string; enum?: readonly string[] }> = {
  name: { description: "The tool's name, escaped as one segment." },
  sub: { description: "The subsystem.", enum: SUBSYSTEMS },
  id: { description: "The `id` under which the status lists it." },
};

/** Only the control API answers `timeout`. */
export const ROUTE_ERROR_STATUS = { ...ERROR_STATUS, timeout: 408 };
export type RouteError = keyof typeof ROUTE_ERROR_STATUS;

export const ERROR_CAUSES: Record<RouteError, string> = {
  invalid_body: "The body is not a JSON object.",
  invalid_args: "`args` does not fit the tool's `parameters`.",
  bad_request: "A field of the request is missing or wrong, as in a cancel with no string `invokeId`.",
  unauthorized: "The token is missing or wrong.",
  permission_denied: "The gateway denied the call.",
  not_found: "There is no such route, or nothing in flight with that id.",
  not_invocable: "The tool is unknown, or has `guiCallable: false`.",
  unknown_subsystem: "`/state/:sub` has another name.",
  timeout: "Nothing matched in time.",
  invoke_conflict: "The `invokeId` is in flight.",
  stale_context: "The session changed during the request.",
  stale_tool: "The tool's registration changed during the request.",
  body_too_large: "The body is over 2 MiB.",
  rate_limited: "Every slot is taken.",
  cancelled: "The call was cancelled or timed out.",
  tool_error: "The tool threw.",
  authorization_error: "The gateway threw.",
  internal: "The sidecar threw.",
  no_context: "There is no active agent session. `/health` still answers 200.",
  schema_unavailable: "The tool's schema cannot be had.",
};

export function errorsOf(route: string, { errors = [] }: Route): RouteError[] {
  const ofBodies: RouteError[] = route.startsWith("POST ") ? ["invalid_body", "body_too_large"] : [];
  return ["unauthorized", ...ofBodies, ...errors, "internal"];
}
