import { isUtf8 } from "node:buffer";
import type { Exchange } from "../../../specs/report.ts";
import { clip, type Traced } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { type Parsed, parseJson } from "./json.ts";
import { beyondLimit, MAX_REPLY_BYTES, MIB } from "./limits.ts";
import { httpText, type Outgoing } from "./request.ts";

export type Headers = Record<string, string | string[] | undefined>;

/** A whole reply. It is read as kindly as it can be, so that one flaw does not hide the rest. */
export class Reply implements Traced {
  readonly text: string;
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
  ) {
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
