import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import type { Client } from "undici";
import { messageOf } from "../../../specs/user-error.ts";
import { type Evidence, NoReply, type Traced } from "../../runner/outcomes.ts";
import type { Variation } from "../../runner/suite.ts";
import type { Time } from "../../runner/time.ts";
import { type Address, Connections } from "./connections.ts";
import { EventStream, type Source, type StreamOptions } from "./event-stream.ts";
import { type Credential, Outgoing, Reply, type Request } from "./exchange.ts";
import { ENDLESS_BYTES, MAX_REPLY_BYTES, MIB } from "./limits.ts";
import { type Style, styleOf } from "./variations.ts";

const STREAM_PATHS = ["/events", "/conversation/events"];

export interface HttpOptions extends Address {
  credential: Credential;
  /** Whether a request may use the connection of an earlier one. */
  keepAlive?: boolean;
  variations?: readonly Variation[];
  /** The stream that is opened unless a request names another. By default `/events`. */
  streamPath?: string;
  /** Hears of a connection that broke in a way that need not be the sidecar's fault. */
  onDoubt?(): void;
  /** May throw, to keep a request from being sent. */
  onRequest?(request: Outgoing): void;
  onReply?(reply: Reply, token: string): void;
  onEvent?: StreamOptions["onEvent"];
}

/** How a stream is read. */
export interface Reading extends Pick<StreamOptions, "light"> {
  /** Given, the stream resumes whenever the sidecar ends it, and tells from which id. */
  onResume?(id: string): void;
}

/** A request that has been sent. Its time-out starts only when its reply is asked for. */
export interface Pending {
  request: Outgoing;
  /** Never rejects, and never times out. */
  settled: Promise<Reply | NoReply>;
  reply(): Promise<Reply>;
  drop(): void;
}

/** Talks to a sidecar, and ends all its connections on `close`. */
export class HttpClient {
  private readonly closing = new AbortController();
  private readonly signal = this.closing.signal;
  readonly time: Time;
  readonly connections: Connections;
  private readonly style: Style;

  constructor(
    readonly options: HttpOptions,
    /** Where it keeps the newest exchange. */
    readonly trail: { last?: Traced } = {},
  ) {
    setMaxListeners(0, this.signal);
    this.time = options.time;
    this.connections = new Connections(options, this.signal);
    this.style = styleOf(options.variations ?? []);
  }

  get(path: string, request: Partial<Request> = {}): Promise<Reply> {
    return this.send({ method: "GET", path, ...request });
  }

  post(path: string, json: Record<string, unknown>, request: Partial<Request> = {}): Promise<Reply> {
    return this.send({ method: "POST", path, json, ...request });
  }

  async send(request: Request, connection?: Client): Promise<Reply> {
    return this.start(request, connection).reply();
  }

  start(request: Request, connection?: Client): Pending {
    const outgoing = this.prepare(request);
    const { connections } = this;
    const mayShare = this.options.keepAlive && !connection && !request.cuts && request.text === undefined;
    const reused = mayShare ? connections.idle.pop() : undefined;
    const client = connection ?? reused ?? connections.fresh();
    let [begun, dropped] = [false, false];
    const drop = () => {
      dropped = true;
      connections.end(client);
    };
    const onBegun = () => {
      begun = true;
    };
    const settled = this.dispatch(client, outgoing, onBegun)
      .then(({ head: reply }) => {
        // After a refusal, the body may lie unread on the connection. http.connection-reuse judges that by itself.
        const clean = !reply.json.problem && (reply.succeeded || outgoing.text === undefined);
        if (mayShare && clean) connections.idle.push(client);
        else if (!connection) connections.end(client);
        return reply;
      })
      .catch((error) => {
        // A server may close an idle connection just as it is reused, or refuse a body that is still being written.
        if (!dropped && ((reused && !begun) || outgoing.chunked)) this.options.onDoubt?.();
        drop();
        const what = `got no whole reply: ${messageOf(error)}`;
        // A handler that breaks does so whichever tool is named.
        const cause = `${outgoing.pattern} ${outgoing.request.note} ${what}`;
        return this.noReply(outgoing, what, { cause });
      });
    const reply = async () => {
      const ms = this.options.timeoutMs;
      const outcome = await this.time.within(ms, settled);
      if (outcome instanceof Reply) return outcome;
      const what = `got ${begun ? "a reply that did not end" : "no reply"} within ${ms} ms`;
      throw outcome ?? this.noReply(outgoing, what, { allowedMs: ms });
    };
    return { request: outgoing, settled, reply, drop };
  }

  /** Asks for a stream and resolves once its headers are here, or with the reply that refuses it. */
  async open(request: Partial<Request> = {}, { light, onResume }: Reading = {}): Promise<EventStream | Reply> {
    const source = await this.connect(request);
    if (source.head.status !== 200) return source.head;
    const resume = async (id: string) => {
      onResume?.(id);
      const headers = { ...request.headers, "last-event-id": id };
      const next = await this.connect({ ...request, headers }).catch(() => undefined);
      return next?.head.status === 200 ? next : undefined;
    };
    const { time, timeoutMs, onEvent } = this.options;
    const stream = new EventStream(source, { time, timeoutMs, onEvent, light, resume: onResume && resume });
    this.signal.addEventListener("abort", () => stream.close());
    this.trail.last = stream;
    return stream;
  }

  /** All of a request as text, with the names of `host` and `content-length` varied too, which undici will not do. */
  written(request: Request): string {
    const headers = { host: new URL(this.options.origin).host, ...request.headers };
    const outgoing = this.prepare({ ...request, headers, chunked: false });
    const lines = Object.entries(outgoing.headers).map((header) => header.join(": "));
    return [`${outgoing.method} ${outgoing.path} HTTP/1.1`, ...lines, "", outgoing.text ?? ""].join("\r\n");
  }

  /** Opens a connection and writes to it by hand, for framing that no HTTP client would produce. */
  async raw(text: string): Promise<Socket> {
    const socket = await this.connections.socket().catch((error) => {
      throw new NoReply(`A connection could not be made: ${messageOf(error)}.`);
    });
    if (text) await new Promise((written) => socket.write(text, written));
    return socket;
  }

  close(): void {
    this.closing.abort();
  }

  private prepare(request: Request): Outgoing {
    this.signal.throwIfAborted();
    const outgoing = new Outgoing(request, this.options.credential, this.style, this.time.now());
    this.options.onRequest?.(outgoing);
    return outgoing;
  }

  private async connect(request: Partial<Request>): Promise<Source> {
    const headers = { accept: "text/event-stream", ...request.headers };
    const outgoing = this.prepare({ method: "GET", path: this.options.streamPath ?? "/events", ...request, headers });
    const { timeoutMs } = this.options;
    const opening = this.dispatch(this.connections.fresh(), outgoing);
    const source = await this.time.within(timeoutMs, opening).catch((error) => {
      throw this.noReply(outgoing, `got no reply: ${messageOf(error)}`, { reliesOn: ["events.frees-streams"] });
    });
    if (source) return source;
    const reliesOn = ["events.headers-at-once", "events.frees-streams"];
    throw this.noReply(outgoing, `got no headers within ${timeoutMs} ms`, { allowedMs: timeoutMs, reliesOn });
  }

  /** Sends a request, and reads its whole reply or, of a stream, only the head. */
  private async dispatch(client: Client, outgoing: Outgoing, onBegun?: () => void): Promise<Source> {
    const { method, path } = outgoing;
    // undici takes an iterable too, though its types leave that out.
    const sent = { method, path, headers: outgoing.headers, body: outgoing.body(this.time) as string };
    const { statusCode, headers, body } = await client.request(sent);
    body.on("error", () => {});
    onBegun?.();
    const isStream = statusCode === 200 && STREAM_PATHS.includes(outgoing.request.path);
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of isStream ? [] : body) {
      size += chunk.length;
      if (size > ENDLESS_BYTES) throw new Error(`its body went on past ${ENDLESS_BYTES / MIB} MiB`);
      if (size <= MAX_REPLY_BYTES) chunks.push(chunk);
    }
    const bytes = size > MAX_REPLY_BYTES ? undefined : Buffer.concat(chunks);
    const reply = new Reply(outgoing, statusCode, headers, bytes, this.time.now());
    this.trail.last = reply;
    if (!isStream) this.options.onReply?.(reply, String(this.options.credential.token));
    return { head: reply, body, close: () => this.connections.end(client) };
  }

  private noReply(outgoing: Outgoing, what: string, evidence?: Evidence): NoReply {
    const exchange = () => ({ request: String(outgoing), response: `(${what})` });
    const [cause, scope] = [`${outgoing.label} ${what}`, `${outgoing.pattern} with no reply`];
    return new NoReply(`${cause}.`, {
      shown: [{ exchange, span: [outgoing.sentAt, this.time.now()] }],
      cause,
      scope,
      ...evidence,
    });
  }
}
