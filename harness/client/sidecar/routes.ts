import type { IncomingMessage } from "node:http";
import { SUBSYSTEMS, type Subsystem } from "../../../specs/protocol/constants.ts";
import { plural } from "../../text/words.ts";
import { type JsonObject, objectIn } from "../json.ts";
import type { Feed } from "./feed.ts";
import { gistOf, type Marks } from "./marks.ts";
import { type Reply, refusal, success } from "./replies.ts";
import type { State } from "./state.ts";

/** The kinds of request that stories tell apart. A `read` is one that gives a subsystem of the story. */
export type Route = "stream" | "read" | "call" | "cancel" | "history" | "conversation" | "other";

export const PLAIN_TOOL = "echo";
export const ODD_TOOLS = {
  "a space": "two words",
  "a slash": "files/read",
  "a question mark": "what?x=1",
  "a hash": "issue#7",
  "a percent sign": "100%",
  "what looks escaped": "a%20b",
  "a plus": "c++",
  "letters outside ASCII": "mcp:né.日本",
};
const TOOLS = [PLAIN_TOOL, ...Object.values(ODD_TOOLS)];

export interface Asked {
  method: string;
  /** As it was written, without the query. */
  path: string;
  lastEventId: string | undefined;
  /** Empty unless the body is a JSON object. */
  fields: JsonObject;
  isMalformed: boolean;
  tokens: unknown[];
}

export function askedIn({ method = "", url = "", headers }: IncomingMessage, body: string): Asked {
  const [path = "", query] = url.split(/\?(.*)/s);
  const object = objectIn(body || "{}");
  const fields = object ?? {};
  const bearer = /^bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1];
  const tokens = [bearer, new URLSearchParams(query).get("session"), fields.token];
  return { method, path, lastEventId: headers["last-event-id"]?.toString(), fields, isMalformed: !object, tokens };
}

/** The tool that a path names, as a sidecar reads it. */
export function toolIn(path: string): string | undefined {
  const segment = /^\/tools\/([^/]+)$/.exec(path)?.[1];
  try {
    return segment && decodeURIComponent(segment);
  } catch {
    return undefined;
  }
}

export function resultOf({ fields }: Pick<Asked, "fields">, more: object = {}): JsonObject {
  const invokeId = fields.invokeId ?? "assigned";
  return { toolCallId: `run-of-${invokeId}`, invokeId, content: [{ type: "text", text: "Done." }], ...more };
}

type Holdings = { token: string; sessionId: string; state: State; marks: Marks; events: Feed; conversation: Feed };

/** What a correct sidecar answers at this moment. */
export function route(sidecar: Holdings, asked: Asked): [Route, Reply] {
  const { method, path, lastEventId, tokens } = asked;
  const { state, marks, sessionId, events, conversation } = sidecar;
  if (!tokens.includes(sidecar.token)) return ["other", refusal("unauthorized")];
  if (method === "POST" && path.startsWith("/tools/")) {
    const isListed = TOOLS.includes(toolIn(path) ?? "");
    return ["call", isListed ? success(resultOf(asked)) : refusal("not_invocable")];
  }
  const read = (names: readonly Subsystem[], more?: object) => {
    const values = Object.fromEntries(names.map((name) => [name, state[name] ?? null]));
    return success({ ...values, ...more }, gistOf(marks.in(values)));
  };
  switch (`${method} ${path}`) {
    case "GET /events":
      return ["stream", events.replyTo(lastEventId)];
    case "GET /state":
      return ["read", read(SUBSYSTEMS, { approvalMode: "default", sessionId })];
    case "POST /cancel":
      return ["cancel", refusal("not_found")];
    case "GET /conversation/events":
      return ["conversation", conversation.replyTo(lastEventId)];
    case "GET /conversation": {
      const stored = conversation.log.map(({ data }) => data);
      return ["history", success(stored, plural(stored.length, "stored event"))];
    }
    case "GET /health":
      return ["other", success({ healthy: true, sessionId })];
    case "GET /tools":
      return ["other", success(TOOLS.map(listing), "the tools")];
  }
  if (method !== "GET" || !path.startsWith("/state/")) return ["other", refusal("not_found")];
  const subsystem = SUBSYSTEMS.find((name) => path === `/state/${name}`);
  if (!subsystem) return ["other", refusal("unknown_subsystem")];
  return [subsystem in state ? "read" : "other", read([subsystem])];
}

function listing(name: string) {
  return {
    name,
    description: "A tool.",
    parameters: { type: "object" },
    guiCallable: true,
    mutating: true,
    owner: "suite",
  };
}
