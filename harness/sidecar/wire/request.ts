import { setTimeout as pause } from "node:timers/promises";
import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import { clip } from "../../runner/outcomes.ts";
import { SHOWN_CHARACTERS } from "./limits.ts";
import { type Carrier, type Style, spellJson } from "./spelling.ts";

export interface Credential {
  carrier: Carrier;
  token: unknown;
}

export interface Request {
  method: string;
  /** Sent exactly as written. */
  path: string;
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
  ...[FIXTURE_TOOLS.echo, FIXTURE_TOOLS.emit].map((name) => `/tools/${name}`),
]);

/** A request as it is sent: spelled, and with its credential in place. */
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
    spelled: Style = {},
  ) {
    const { method, path, note } = request;
    // A body that is given byte by byte, or that must be found again to be hidden, stays as it is.
    const fixedBody = !request.json || request.text !== undefined || Boolean(request.cuts ?? request.confidential);
    const movesToken = spelled.carrier && !(spelled.carrier === "body" && (fixedBody || method !== "POST"));
    const { credential = { ...usual, ...(movesToken && { carrier: spelled.carrier }) } } = request;
    const { carrier, token } = credential === "none" ? { carrier: undefined, token: undefined } : credential;
    const json = carrier === "body" ? { ...request.json, token } : request.json;
    const session = `session=${encodeURIComponent(String(token))}`;
    this.method = method;
    this.path = carrier === "query" ? `${path}?${spelled.otherParameters ? `t=1&${session}&v=a%20b` : session}` : path;
    this.text = request.text ?? (json && spellJson(json, fixedBody ? {} : spelled));
    this.chunked =
      request.chunked ?? Boolean(spelled.chunked && !fixedBody && !request.credential && READ_TO_THE_END.has(path));
    this.route = `${method} ${path}`;
    this.label = note ? `${this.route} ${note}` : this.route;
    const headers = {
      "accept-encoding": "identity",
      ...spelled.otherHeaders,
      authorization: carrier === "header" ? `Bearer ${token}` : undefined,
      "content-type": this.text === undefined ? undefined : (spelled.contentType ?? "application/json"),
      "content-length": this.text && !this.chunked ? String(Buffer.byteLength(this.text)) : undefined,
      ...request.headers,
    };
    const nameOf = spelled.headerNames ?? String;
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

  body(): string | AsyncIterable<Buffer> | undefined {
    const { cuts } = this.request;
    if (!cuts && !this.chunked) return this.text;
    const bytes = Buffer.from(this.text ?? "");
    return inPieces(bytes, cuts ?? [1, Math.max(1, bytes.length >> 1)], Boolean(cuts));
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
export function httpText(firstLine: string, headers: Record<string, unknown>, body = ""): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const head = clip([firstLine, ...lines].join("\n"), SHOWN_CHARACTERS);
  return body === "" ? head : `${head}\n\n${clip(body, SHOWN_CHARACTERS)}`;
}

/** Long enough for the sidecar to read each piece by itself. */
export const BETWEEN_PIECES_MS = 8;

async function* inPieces(bytes: Buffer, cuts: number[], pauses: boolean): AsyncGenerator<Buffer> {
  let from = 0;
  for (const cut of cuts) {
    yield bytes.subarray(from, cut);
    from = cut;
    if (pauses) await pause(BETWEEN_PIECES_MS);
  }
  yield bytes.subarray(from);
}
