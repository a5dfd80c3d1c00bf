// Sends the rows of the table of requests: with good and bad tokens, and whole or written by hand in pieces.

import type { Socket } from "node:net";
import type { Subsystem } from "../../../specs/protocol/constants.ts";
import type { SchemaName } from "../../../specs/validator.ts";
import type { Traced } from "../../runner/outcomes.ts";
import { eachAtOnce, NoReply, orError } from "../../runner/outcomes.ts";
import { nearMisses } from "../../runner/secrets.ts";
import { fieldsOf } from "../../text/fields.ts";
import { HttpClient } from "../http/client.ts";
import { BETWEEN_PIECES_MS, Reply, type Request } from "../http/exchange.ts";
import { SHOWN_CHARACTERS } from "../http/limits.ts";
import type { Carrier } from "../http/variations.ts";
import {
  CALL_NOTHING,
  HEALTH,
  hasBody,
  isExtension,
  REQUESTS,
  ROW_SETS,
  type Row,
  type RowSet,
} from "../tables/requests.ts";
import { refusedValues } from "./awkward.ts";
import { expectEqual, expectError, isError, relyingOn, unexpected } from "./expect.ts";
import { type Sidecar, unique } from "./sidecar.ts";

/** Found on every object, so a lookup in a plain one finds them. */
export const INHERITED_NAMES = ["constructor", "__proto__", "toString"];

/** The rows of that set whose routes the sidecar has. */
export function rowsOf({ run }: Sidecar, set: RowSet = "every route"): Row[] {
  const isOffered = (row: Row) => !isExtension(row) || (hasBody(row) ? run.refusesBlanks : run.hasConversation);
  return Object.values(REQUESTS).filter((row) => ROW_SETS[set].has(row) && isOffered(row));
}

/** The row, sent in some way, must get the answer that shows that it was read. */
export async function expectAnswer(s: Sidecar, row: Row, way: Partial<Request> = {}): Promise<void> {
  const reply = await orError(NoReply, s.send({ ...row, ...way }));
  // An unknown tool may be refused unread, which cuts off a body that is still being written.
  if (reply instanceof NoReply && row.path === CALL_NOTHING.path && (way.cuts || way.text)) return;
  if (reply instanceof NoReply) throw reply;
  await relyingOn([row.owner], () => row.answer && expectError(reply, row.answer));
}

/** A row that is sent in another legal way must be answered as it is plainly. */
export async function expectAsUsual(s: Sidecar, row: Row, reply: Reply): Promise<void> {
  if (reply.status === 401 || reply.status === 403) throw unexpected(reply, "to be let in");
  if (row.answer ? isError(reply, row.answer) : reply.succeeded) return;
  const usual = await s.send(row);
  // Either stream may have passed a lawful limit, and a session may just have begun.
  if (reply.status === 429 || reply.status >= 500) s.doubt();
  if (usual.summary !== reply.summary) throw unexpected(reply, usual.summary);
}

/** Each value that the route's schema refuses, in the row's one field, must be refused. */
export async function expectRefusedValues(s: Sidecar, row: Row, schema: SchemaName): Promise<void> {
  const [field = ""] = Object.keys(row.json ?? {});
  for (const value of refusedValues(schema, field)) {
    const note = `with ${value === undefined ? `no ${field}` : `${field}: ${JSON.stringify(value)}`}`;
    expectError(await s.send({ ...row, json: { [field]: value }, note }), "bad_request");
  }
}

/** Asks every route, and gives the way to see later that each answers as it did. */
export async function askEveryRoute(s: Sidecar, withStreams = false) {
  const ask = (row: Row, way?: Partial<Request>) => orError(NoReply, s.send({ ...row, ...way }));
  const rows = rowsOf(s).filter(({ path }) => withStreams || !path.endsWith("/events"));
  const before = await Promise.all(rows.map((row) => ask(row)));
  const gist = ({ summary, request, envelope }: Reply) =>
    request.request.path === HEALTH.path ? `${summary}, healthy: ${fieldsOf(envelope.result).healthy}` : summary;
  return (way?: Partial<Request>) =>
    eachAtOnce([...rows.entries()], async ([at, row]) => {
      const [usual, now] = [before[at], await ask(row, way)];
      if (!(usual instanceof Reply) || usual.status >= 500) return;
      if (now instanceof NoReply) throw now.with({ scope: undefined });
      if (isError(now, "stale_context", "no_context")) throw unexpected(now, usual.summary);
      expectEqual(`The answer to ${now.request.label}`, gist(now), gist(usual), now);
    });
}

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
  return hasBody(request) ? ["header", "query", "body"] : ["header", "query"];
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

/** Leaves one request inside its headers and one on each route inside its body. Gives the way to finish them. */
export async function halfSend(s: Sidecar): Promise<() => Promise<unknown>> {
  const halves = [insideHeaders(s.written(HEALTH)), ...rowsOf(s, "bodies").map((row) => insideBody(s.written(row)))];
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
