// A request to every route, none of which changes anything. The checks of the request contract are its columns.

import type { ErrorCode } from "../../../specs/protocol/constants.ts";
import type { SidecarShapes } from "../../../specs/routes.ts";
import type { Excuse, Story } from "../../../specs/tables/cells.ts";
import type { Request } from "../http/exchange.ts";
import { unique } from "./sidecar.ts";

export interface Row extends Request {
  /** The requirement for its plain answer. */
  owner: string;
  /** What it is answered once it has been let in and read. Without one, it succeeds. */
  answer?: ErrorCode;
}

/** A tool that no sidecar has. It lets `core` use the call route without naming a real one. */
export const ABSENT_TOOL = unique("no-such-tool");
export const ABSENT_ID = unique("no-such-call");

const get = (path: string, owner: string): Row => ({ method: "GET", path, owner });
function post(path: string, json: Row["json"], owner: string, answer: ErrorCode): Row {
  return { method: "POST", path, json, owner, answer };
}

export const HEALTH = get("/health", "health.shape");
export const EVENTS = get("/events", "events.opens");
export const CONVERSATION = get("/conversation", "conversation.history");
export const CONVERSATION_EVENTS = get("/conversation/events", "conversation.frames");
export const CANCEL_NOTHING = post("/cancel", { invokeId: ABSENT_ID }, "cancel.unknown-id", "not_found");
export const CALL_NOTHING = post(
  `/tools/${ABSENT_TOOL}`,
  { args: { token: "an argument" } },
  "invoke.unknown-tool",
  "not_invocable",
);
export const BLANK_MESSAGE = post("/conversation/messages", { text: " " }, "conversation.needs-text", "bad_request");

/** A route of `specs/routes.ts` that has no row here does not compile. */
export const REQUESTS: Record<keyof SidecarShapes, Row> = {
  "GET /health": HEALTH,
  "GET /tools": get("/tools", "tools.shape"),
  "GET /state": get("/state", "state.shape"),
  "GET /state/:sub": get("/state/swarm", "state.subsystem-wrapped"),
  "GET /events": EVENTS,
  "POST /cancel": CANCEL_NOTHING,
  "POST /tools/:name": CALL_NOTHING,
  "GET /conversation": CONVERSATION,
  "GET /conversation/events": CONVERSATION_EVENTS,
  "POST /conversation/messages": BLANK_MESSAGE,
};

export const isExtension = ({ path }: Request) => path.startsWith(CONVERSATION.path);
export const isStream = ({ path }: Request) => path.endsWith("/events");
export const hasBody = ({ method }: Request) => method === "POST";

/** The rows that a column may have, and why it has no others. */
export const ROW_SETS = {
  "every route": { has: () => true },
  bodies: { has: hasBody, others: { excuse: "It has no body." } },
  protocol: { has: (row: Row) => !isExtension(row), others: { story: "conversation.auth" } },
} satisfies Record<string, { has(row: Row): boolean; others?: Excuse | Story }>;
export type RowSet = keyof typeof ROW_SETS;
