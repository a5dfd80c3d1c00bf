// Sends the rows of the table of requests, and says what they must be answered.

import type { Subsystem } from "../../../specs/protocol/constants.ts";
import type { SchemaName } from "../../../specs/validator.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import { HeldUp, NoReply, orError } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { HttpClient } from "../http/client.ts";
import { Reply, type Request } from "../http/exchange.ts";
import type { Carrier } from "../http/variations.ts";
import { refusedValues } from "./awkward.ts";
import { sendCall } from "./calls.ts";
import { expectEqual, expectError, isError, unexpected } from "./expect.ts";
import { HEALTH, hasBody, isExtension, isStream, REQUESTS, ROW_SETS, type Row, type RowSet } from "./rows.ts";
import type { RunContext, Sidecar } from "./sidecar.ts";

/** Found on every object, so a lookup in a plain one finds them. */
export const INHERITED_NAMES = ["constructor", "__proto__", "toString"];

/** The rows of that set whose routes the sidecar has. */
export function rowsOf({ run, trail }: Sidecar, set: RowSet = "every route"): Row[] {
  const isOffered = (row: Row) => !isExtension(row) || (hasBody(row) ? run.refusesBlanks : run.hasConversation);
  const rows = Object.entries(REQUESTS).filter(([, row]) => ROW_SETS[set].has(row) && isOffered(row));
  trail.leftOut ??= rows.find(([route]) => run.missingRoutes.has(route))?.[0];
  return rows.flatMap(([route, row]) => (run.missingRoutes.has(route) ? [] : row));
}

/** A check that needs a route which is missing is not run. */
export function needRoute({ missingRoutes }: RunContext, route = ""): void {
  const owner = missingRoutes.get(route);
  if (owner) throw new HeldUp(owner, `It uses the route ${route}.`);
}

/** A row that is sent in another legal way must be answered as it is plainly. */
export async function expectAsUsual(s: Sidecar, row: Row, reply: Reply): Promise<void> {
  if (reply.status === 401 || reply.status === 403) throw unexpected(reply, "to be let in");
  if (row.answer ? isError(reply, row.answer) : reply.succeeded) return;
  const usual = await s.send(row);
  // Either stream may have passed a lawful limit, and a session may just have begun.
  if (isStream(row) || reply.status >= 500) s.doubt();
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

const gistOf = ({ summary, request, envelope }: Reply) =>
  request.request.path === HEALTH.path ? `${summary}, healthy: ${fieldsOf(envelope.result).healthy}` : summary;

/** How each route that works answers now. The streams are left closed unless they are asked for. */
export async function answersOf(s: Sidecar, withStreams = false): Promise<Map<Row, string>> {
  const answers = new Map<Row, string>();
  for (const row of rowsOf(s).filter((one) => withStreams || !isStream(one))) {
    const reply = await orError(NoReply, s.send(row));
    if (reply instanceof Reply && (isStream(row) ? reply.succeeded : reply.status < 500))
      answers.set(row, gistOf(reply));
  }
  return answers;
}

/** Each route must answer as it did, the first of them on a new connection. */
export async function expectSameAnswers(s: Sidecar, usual: Map<Row, string>, note?: string): Promise<void> {
  s.connections.idle.length = 0;
  for (const [row, gist] of usual) {
    const reply = await s.send({ ...row, note }).catch((error) => {
      throw error instanceof NoReply ? error.with({ scope: undefined }) : error;
    });
    if (isError(reply, "stale_context", "no_context")) throw unexpected(reply, gist);
    if (isStream(row) && !reply.succeeded) s.doubt();
    expectEqual(`The answer to ${reply.request.label}`, gistOf(reply), gist, reply);
  }
}

/** A name with something beside it that a pattern, a C string or a lenient router would overlook. */
export function disguises(name: string): string[] {
  const endings = ["\n", "\nx", "\0", " ", ".json", "?x", "#x", "/x"];
  return [...[`x\n${name}`, ...endings.map((ending) => name + ending)].map(encodeURIComponent), `${name}/x`];
}

/** Any refusal will do, since an HTTP library may make it. The token is not moved to where a garbled path could lose it. */
export async function expectRefusal(s: Sidecar, request: Request): Promise<void> {
  const reply = await sendCall(s, { ...request, credential: s.options.credential });
  if (reply.status < 300) throw unexpected(reply, "a refusal");
}

const CARRIERS: Record<Carrier, string> = { header: "the header", query: "the query", body: "the body" };

export function withToken(request: Request, carrier: Carrier, token: unknown, description = "the token"): Request {
  return { ...request, credential: { carrier, token }, note: `with ${description} in ${CARRIERS[carrier]}` };
}

export function withNoToken(request: Request): Request {
  return { ...request, credential: "none", note: "with no token" };
}

export function carriersOf(request: Request): Carrier[] {
  return hasBody(request) ? ["header", "query", "body"] : ["header", "query"];
}

/** Paths that an HTTP library may refuse or redirect by itself. */
export function odd(method: string, path: string): Request {
  return { method, path, odd: true, ...(method === "POST" && { json: {} }) };
}

/** Reads again if the session was swapped during the read. */
export function read(s: Sidecar, path: string): Promise<Reply> {
  return s.sendUntil({ method: "GET", path }, (reply) => !isError(reply, "stale_context"), s.allowed("moment"));
}

export function readBothRoutes(s: Sidecar, name: Subsystem): Promise<[part: Reply, whole: Reply]> {
  return Promise.all([read(s, `/state/${name}`), read(s, "/state")]);
}

/** Whether the sidecar still answers anything. It asks two routes, in case only one is broken. */
export async function answers({ options }: Sidecar): Promise<boolean> {
  const { time, transport, origin, credential, timeoutMs } = options;
  const http = new HttpClient({ time, transport, origin, credential, timeoutMs });
  const asking = ["/health", "/state/goal"].map((path) => http.get(path));
  const reply = await Promise.any(asking).catch(() => undefined);
  // Hanging up would put an error of our own making into the sidecar's output.
  await time.within(ALLOWED.lastWords, Promise.allSettled(asking));
  http.close();
  return reply !== undefined;
}
