import { Readable } from "node:stream";
import { setTimeout as pause } from "node:timers/promises";
import { clip } from "../../runner/outcomes.ts";
import { SHOWN_CHARACTERS } from "./limits.ts";

/** The three places that can hold a token. */
export type Carrier = "header" | "query" | "body";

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
  headers?: Record<string, string>;
  json?: Record<string, unknown>;
  /** The body as it is, in place of `json`. */
  text?: string;
  /** Byte offsets at which the sending of the body pauses. */
  cuts?: number[];
  chunked?: boolean;
  /** What sets this request apart, for messages: "with no token". */
  note?: string;
}

/** A request with its credential in place. */
export class Outgoing {
  readonly method: string;
  readonly path: string;
  readonly headers: Record<string, string> = { "accept-encoding": "identity" };
  readonly text: string | undefined;
  /** Such as `GET /health`. */
  readonly route: string;
  /** The route and the note. */
  readonly label: string;

  constructor(
    private readonly request: Request,
    usual: Credential,
  ) {
    const { method, path, credential = usual, note } = request;
    const { carrier, token } = credential === "none" ? { carrier: undefined, token: undefined } : credential;
    const json = carrier === "body" ? { ...request.json, token } : request.json;
    this.method = method;
    this.path = carrier === "query" ? `${path}?session=${encodeURIComponent(String(token))}` : path;
    this.text = request.text ?? (json && JSON.stringify(json));
    this.route = `${method} ${path}`;
    this.label = note ? `${this.route} ${note}` : this.route;
    if (carrier === "header") this.headers.authorization = `Bearer ${token}`;
    if (this.text !== undefined) this.headers["content-type"] = "application/json";
    if (this.text && !request.chunked) this.headers["content-length"] = String(Buffer.byteLength(this.text));
    Object.assign(this.headers, request.headers);
  }

  body(): string | Readable | undefined {
    const { cuts, chunked } = this.request;
    return cuts || chunked ? Readable.from(inPieces(Buffer.from(this.text ?? ""), cuts ?? [])) : this.text;
  }

  toString(): string {
    const framing = this.request.chunked ? { "transfer-encoding": "chunked" } : {};
    const { "accept-encoding": encoding, ...headers } = { ...this.headers, ...framing } as Record<string, string>;
    if (encoding && encoding !== "identity") headers["accept-encoding"] = encoding;
    return httpText(`${this.method} ${this.path}`, headers, this.text);
  }
}

/** A request or a reply as a report shows it. */
export function httpText(firstLine: string, headers: Record<string, unknown>, body = ""): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const head = clip([firstLine, ...lines].join("\n"), SHOWN_CHARACTERS);
  return body === "" ? head : `${head}\n\n${clip(body, SHOWN_CHARACTERS)}`;
}

async function* inPieces(bytes: Buffer, cuts: number[]): AsyncGenerator<Buffer> {
  let from = 0;
  for (const cut of cuts) {
    yield bytes.subarray(from, cut);
    from = cut;
    // Long enough for the sidecar to read each piece by itself.
    await pause(8);
  }
  yield bytes.subarray(from);
}
