// The requests that checks share, with good and bad tokens, and whole or written by hand in pieces.
import type { Socket } from "node:net";
import type { ErrorCode, Subsystem } from "../../../specs/protocol/constants.ts";
import type { Traced } from "../../runner/outcomes.ts";
import { nearMisses } from "../../runner/secrets.ts";
import { HttpClient } from "../http/client.ts";
import { BETWEEN_PIECES_MS, type Reply, type Request } from "../http/exchange.ts";
import { SHOWN_CHARACTERS } from "../http/limits.ts";
import type { Carrier } from "../http/variations.ts";
import { isError } from "./expect.ts";
import { type Sidecar, unique } from "./sidecar.ts";

/** A tool that no sidecar has. It lets `core` use the call route without naming a real one. */
export const ABSENT_TOOL = unique("no-such-tool");
export const ABSENT_ID = unique("no-such-call");
/** Found on every object, so a lookup in a plain one finds them. */
export const INHERITED_NAMES = ["constructor", "__proto__", "toString"];

export const HEALTH: Request = { method: "GET", path: "/health" };
export const EVENTS: Request = { method: "GET", path: "/events" };
export const CANCEL_NOTHING: Request = { method: "POST", path: "/cancel", json: { invokeId: ABSENT_ID } };
export const CALL_NOTHING: Request = { method: "POST", path: `/tools/${ABSENT_TOOL}`, json: { args: {} } };

/** A request to each route, none of which changes anything. */
export const HARMLESS_REQUESTS: Request[] = [
  HEALTH,
  { method: "GET", path: "/tools" },
  { method: "GET", path: "/state" },
  { method: "GET", path: "/state/todos" },
  EVENTS,
  CANCEL_NOTHING,
  CALL_NOTHING,
];

/** What each harmless POST is answered once it has been let in and read. */
export const NOTHING_THERE = new Map<Request, ErrorCode>([
  [CANCEL_NOTHING, "not_found"],
  [CALL_NOTHING, "not_invocable"],
]);

/** Paths that an HTTP library may refuse or redirect by itself. */
export function odd(method: string, path: string): Request {
  return { method, path, odd: true, ...(method === "POST" && { json: {} }) };
}

export const CARRIERS: Record<Carrier, string> = { header: "the header", query: "the query", body: "the body" };

export type BadToken = [description: string, token: unknown, only?: Carrier];

export const EMPTY_TOKENS: BadToken[] = [["an empty token", ""]];

export function wrongTokens(token: string): BadToken[] {
  const filler = /^x+$/i.test(token) ? "y" : "x";
  return [
    ["a wrong token", unique("wrong")],
    ["a wrong token of the right length", filler.repeat(token.length)],
    // As many characters and more bytes, which makes a careless constant-time comparison throw.
    ["a wrong token that is not ASCII", "é".repeat(token.length), "query"],
    ["true for a token", true, "body"],
    ["null for a token", null, "body"],
    ["an object for a token", {}, "body"],
  ];
}

export function nearTokens(token: string): BadToken[] {
  const misses = nearMisses(token).map(([how, miss]): BadToken => [`the token ${how}`, miss]);
  // A header loses the spaces at its ends on the way.
  const padded = (["query", "body"] as const).map((only): BadToken => ["the token and a space", `${token} `, only]);
  return [...misses, ...padded, ["the token inside an array", [token], "body"]];
}

export function withToken(request: Request, carrier: Carrier, token: unknown, description = "the token"): Request {
  return { ...request, credential: { carrier, token }, note: `with ${description} in ${CARRIERS[carrier]}` };
}

export function withNoToken(request: Request): Request {
  return { ...request, credential: "none", note: "with no token" };
}

export function carriersOf(request: Request): Carrier[] {
  return request.method === "POST" ? ["header", "query", "body"] : ["header", "query"];
}

/** The request with each bad token, in each place that it can go. */
export function withBadTokens(request: Request, tokens: BadToken[]): Request[] {
  return tokens.flatMap(([description, token, only]) =>
    carriersOf(request)
      .filter((carrier) => carrier === (only ?? carrier))
      .map((carrier) => withToken(request, carrier, token, description)),
  );
}

export function withEveryBadToken(request: Request, token: string): Request[] {
  return [
    withNoToken(request),
    ...withBadTokens(request, [...EMPTY_TOKENS, ...wrongTokens(token), ...nearTokens(token)]),
  ];
}

/** Reads again if the session was swapped during the read. */
export function read(s: Sidecar, path: string): Promise<Reply> {
  return s.poll(
    () => s.get(path),
    (reply) => !isError(reply, "stale_context"),
    s.allowed("moment"),
  );
}

export function readBothRoutes(s: Sidecar, name: Subsystem): Promise<[part: Reply, whole: Reply]> {
  return Promise.all([read(s, `/state/${name}`), read(s, "/state")]);
}

/** Whether the sidecar still answers anything. It asks two routes, in case only one is broken. */
export async function answers({
  options: { time, transport, origin, credential, timeoutMs },
}: Sidecar): Promise<boolean> {
  const http = new HttpClient({ time, transport, origin, credential, timeoutMs });
  const reply = await Promise.any(["/health", "/state/goal"].map((path) => http.get(path))).catch(() => undefined);
  http.close();
  return reply !== undefined;
}

/** A request cut in two. */
export type Halves = [sent: string, rest: string];

export function insideHeaders(whole: string): Halves {
  const at = whole.indexOf("\r\n") + 6;
  return [whole.slice(0, at), whole.slice(at)];
}

export function insideBody(whole: string): Halves {
  return [whole.slice(0, -5), whole.slice(-5)];
}

/** Leaves one request inside its headers and one inside its body. Gives the way to finish both. */
export async function halfSend(s: Sidecar): Promise<() => Promise<unknown>> {
  const halves = [insideHeaders(s.written(HEALTH)), insideBody(s.written(CANCEL_NOTHING))];
  const sockets = await Promise.all(halves.map(([sent]) => s.raw(sent)));
  return () => Promise.all(sockets.map((socket, at) => statusOn(s, socket.end(halves[at]?.[1] ?? ""), 200)));
}

/** The status of the reply on a connection, or `undefined` if none comes within `ms`. */
export function statusOn(s: Sidecar, socket: Socket, ms: number): Promise<number | undefined> {
  let text = "";
  const status = new Promise<number | undefined>((resolve) => {
    socket.on("close", () => resolve(undefined));
    socket.on("data", (chunk: Buffer) => {
      if (text.length < 12) text += chunk.toString("latin1", 0, 12);
      if (text.length >= 12) resolve(Number(/^HTTP\/1\.[01] (\d{3})/.exec(text)?.[1]) || undefined);
    });
  });
  return s.time.within(ms, status);
}

/** Sends the pieces with a pause after each, and gives the status of the reply. */
export async function sendRaw(s: Sidecar, ...pieces: string[]): Promise<Traced & { status: number | undefined }> {
  const socket = await s.raw("");
  const reading = statusOn(s, socket, s.timeoutMs);
  for (const [index, piece] of pieces.entries()) {
    if (index > 0) await s.pause(BETWEEN_PIECES_MS);
    socket.write(piece);
  }
  const status = await reading;
  s.connections.end(socket);
  const request = pieces
    .join("⟨pause⟩")
    .replaceAll("\r\n", "\n")
    .replace(/(.{120}).+/g, "$1…")
    .slice(0, SHOWN_CHARACTERS);
  return { status, exchange: () => ({ request, response: String(status ?? "(no reply)") }) };
}
