import { isUtf8 } from "node:buffer";
import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import type { Exchange } from "../../../specs/report.ts";
import { clip, type Span, type Traced } from "../../runner/outcomes.ts";
import type { Time } from "../../runner/time.ts";
import { fieldsOf } from "../../text/fields.ts";
import { beyondLimit, MAX_REPLY_BYTES, MIB, type Parsed, parseJson, SHOWN_CHARACTERS } from "./limits.ts";
import { type Carrier, type Style, writeJson } from "./variations.ts";

export interface Credential {
  carrier: Carrier;
  token: unknown;
}

export interface Request {
  method: string;
  /** Sent exactly as written. */
  path: string;
  /** What follows `?`, for a request that has no credential there. */
  query?: string;
  /** Left out, the sidecar's token is sent in a place where it is known to work. */
  credential?: Credential | "none";
  /** One that is `undefined` is not sent. */
  headers?: Record<string, string | undefined>;
  json?: Record<string, unknown>;
  /** The body as it is, in place of `json`. */
  text?: string;
  /** Byte offsets at which the sending of the body pauses. */
  cuts?: number[];
  chunked?: boolean;
  /** What sets this request apart, for messages: "with no token". */
  note?: string;
  /** An HTTP library may refuse or redirect this path before any handler sees it. */
  odd?: boolean;
  /** Its `args` are the user's, and may be secret. */
  confidential?: boolean;
}

const FIXED_PATHS = /^\/(health|tools|cancel|state|events|conversation(\/events|\/messages)?)$/;
/** A sidecar may refuse other requests unread and close, which would cut off a body that is still being written. */
const READ_TO_THE_END = new Set([
  "/cancel",
  "/conversation/messages",
  ...[FIXTURE_TOOLS.echo, FIXTURE_TOOLS.emit].map((name) => `/tools/${name}`),
]);

/** A request as it is sent: varied, and with its credential in place. */
export class Outgoing {
  readonly method: string;
  readonly path: string;
  readonly headers: Record<string, string>;
  readonly text: string | undefined;
  readonly chunked: boolean;
  /** Such as `GET /state/todos`. */
  readonly route: string;
  /** The route and the note. */
  readonly label: string;

  constructor(
    readonly request: Request,
    usual: Credential,
    varied: Style,
    readonly sentAt: number,
  ) {
    const { method, path, note } = request;
    // A body that is given byte by byte, or that must be found again to be hidden, stays as it is.
    const fixedBody = !request.json || request.text !== undefined || Boolean(request.cuts ?? request.confidential);
    const movesToken = varied.carrier && !(varied.carrier === "body" && (fixedBody || method !== "POST"));
    const { credential = { ...usual, ...(movesToken && { carrier: varied.carrier }) } } = request;
    const { carrier, token } = credential === "none" ? { carrier: undefined, token: undefined } : credential;
    const json = carrier === "body" ? { ...request.json, token } : request.json;
    const session = `session=${encodeURIComponent(String(token))}`;
    this.method = method;
    const query =
      carrier !== "query" ? request.query : varied.otherParameters ? `t=1&nosession=x&${session}&v=a%20b` : session;
    this.path = query ? `${path}?${query}` : path;
    this.text = request.text ?? (json && writeJson(json, fixedBody ? {} : varied));
    this.chunked =
      request.chunked ?? Boolean(varied.chunked && !fixedBody && !request.credential && READ_TO_THE_END.has(path));
    this.route = `${method} ${path}`;
    this.label = note ? `${this.route} ${note}` : this.route;
    const headers = {
      "accept-encoding": "identity",
      ...varied.otherHeaders,
      authorization: carrier === "header" ? `Bearer ${token}` : undefined,
      "content-type": this.text === undefined ? undefined : (varied.contentType ?? "application/json"),
      "content-length": this.text && !this.chunked ? String(Buffer.byteLength(this.text)) : undefined,
      ...request.headers,
    };
    const nameOf = varied.headerNames ?? String;
    this.headers = Object.fromEntries(
      Object.entries(headers).flatMap(([name, value]) => (value === undefined ? [] : [[nameOf(name), value]])),
    );
  }

  /** Such as `GET /state/:sub`, with nothing in it that differs from run to run. */
  get pattern(): string {
    const { method, path, odd } = this.request;
    if (odd) return `${method} with a malformed path`;
    if (FIXED_PATHS.test(path)) return this.route;
    if (/^\/tools\/[^/]+$/.test(path)) return `${method} /tools/:name`;
    return /^\/state\/[^/]+$/.test(path) ? `${method} /state/:sub` : `${method} to an unknown route`;
  }

  body(time: Time): string | AsyncIterable<Buffer> | undefined {
    const { cuts } = this.request;
    if (!cuts && !this.chunked) return this.text;
    const bytes = Buffer.from(this.text ?? "");
    return inPieces(bytes, cuts ?? [1, Math.max(1, bytes.length >> 1)], cuts && time);
  }

  toString(): string {
    const { json, confidential } = this.request;
    const framing = this.chunked ? { "transfer-encoding": "chunked" } : {};
    const headers = Object.entries({ ...this.headers, ...framing })
      .filter(([, value]) => value !== "identity")
      .map(([name, value]) => [name, clip(value, 120)]);
    const text = confidential ? this.text?.replace(JSON.stringify(json?.args), "[the probe's arguments]") : this.text;
    return httpText(`${this.method} ${this.path}`, Object.fromEntries(headers), text);
  }
}

/** A request or a reply as a report shows it. */
function httpText(firstLine: string, headers: Record<string, unknown>, body = ""): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const head = clip([firstLine, ...lines].join("\n"), SHOWN_CHARACTERS);
  return body === "" ? head : `${head}\n\n${clip(body, SHOWN_CHARACTERS)}`;
}

/** Long enough for the sidecar to read each piece by itself. */
export const BETWEEN_PIECES_MS = 8;

async function* inPieces(bytes: Buffer, cuts: number[], pausing: Time | undefined): AsyncGenerator<Buffer> {
  let from = 0;
  for (const cut of cuts) {
    yield bytes.subarray(from, cut);
    from = cut;
    await pausing?.pause(BETWEEN_PIECES_MS);
  }
  yield bytes.subarray(from);
}

type Headers = Record<string, string | string[] | undefined>;

/** A whole reply. It is read as kindly as it can be, so that one flaw does not hide the rest. */
export class Reply implements Traced {
  readonly text: string;
  readonly span: Span;
  readonly validUtf8: boolean;
  readonly json: Parsed;
  /** The id of the envelope rule that makes this reply unreadable, if one does. */
  flaw: string | undefined;

  constructor(
    readonly request: Outgoing,
    readonly status: number,
    readonly headers: Headers,
    /** Left out, it was too large to keep. */
    body: Buffer | undefined,
    receivedAt: number,
  ) {
    this.span = [request.sentAt, receivedAt];
    this.text = body?.toString("utf8") ?? "";
    this.validUtf8 = !body || isUtf8(body);
    this.json = body ? parseJson(this.text.replace(/^\uFEFF/, "")) : { excess: `is over ${MAX_REPLY_BYTES / MIB} MiB` };
  }

  get succeeded(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  get envelope(): Record<string, unknown> {
    return fieldsOf(this.json.value);
  }

  /** A check that asks for a result which we could not hold is not run. */
  get result(): unknown {
    if (this.json.excess) throw beyondLimit(`The reply to ${this.request.route} ${this.json.excess}`);
    return this.envelope.result;
  }

  get code(): unknown {
    return this.envelope.code;
  }

  /** Such as `404 not_found`. */
  get summary(): string {
    if (typeof this.code === "string") return `${this.status} ${clip(this.code, 60)}`;
    return this.succeeded ? String(this.status) : `${this.status} with no code`;
  }

  /** Its route and status, as a baseline names them. */
  get scope(): string {
    return `${this.request.pattern} ${this.status}`;
  }

  get mediaType(): string {
    return this.header("content-type").split(";")[0]?.trim().toLowerCase() ?? "";
  }

  header(name: string): string {
    return [this.headers[name] ?? []].flat().join(", ");
  }

  exchange(body = this.text): Exchange {
    const { date: _date, connection: _connection, "keep-alive": _keepAlive, ...headers } = this.headers;
    return { request: String(this.request), response: httpText(String(this.status), headers, body) };
  }
}
