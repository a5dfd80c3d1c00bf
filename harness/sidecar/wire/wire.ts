import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import type { Client, Dispatcher } from "undici";
import { messageOf } from "../../../specs/user-error.ts";
import { NoReply, type Traced, Violation } from "../../runner/outcomes.ts";
import { within } from "../../runner/waiting.ts";
import { Connections } from "./connections.ts";
import { EventStream, type StreamOptions } from "./event-stream.ts";
import { MAX_REPLY_BYTES, MIB } from "./limits.ts";
import { Reply } from "./reply.ts";
import { type Credential, Outgoing, type Request } from "./request.ts";

const STREAM_PATHS = ["/events", "/conversation/events"];

export interface WireOptions {
  origin: string;
  credential: Credential;
  timeoutMs: number;
  /** Whether a request may use the connection of an earlier one. */
  keepAlive?: boolean;
  /** May throw, to keep a request from being sent. */
  onRequest?(request: Request): void;
  onReply?(reply: Reply, token: string): void;
  onEvent?: StreamOptions["onEvent"];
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
export class Wire {
  /** The newest exchange, which a report shows when a violation names none. */
  last: Traced | undefined;
  private readonly closing = new AbortController();
  readonly connections: Connections;

  constructor(readonly options: WireOptions) {
    setMaxListeners(0, this.signal);
    this.connections = new Connections(options.origin, this.signal);
  }

  get signal(): AbortSignal {
    return this.closing.signal;
  }

  get(path: string, request: Partial<Request> = {}): Promise<Reply> {
    return this.send({ method: "GET", path, ...request });
  }

  post(path: string, json: Record<string, unknown>, request: Partial<Request> = {}): Promise<Reply> {
    return this.send({ method: "POST", path, json, ...request });
  }

  send(request: Request, connection?: Client): Promise<Reply> {
    return this.start(request, connection).reply();
  }

  start(request: Request, connection?: Client): Pending {
    const outgoing = this.prepare(request);
    const { connections } = this;
    const mayShare = this.options.keepAlive && !connection && !request.cuts && request.text === undefined;
    const reused = mayShare ? connections.takeIdle() : undefined;
    let client = connection ?? reused ?? connections.fresh();
    let [begun, dropped] = [false, false];
    const drop = () => {
      dropped = true;
      connections.end(client);
    };
    const settled = this.dispatch(client, outgoing)
      .catch((error) => {
        // A server may close an idle connection just as it is reused, which is no fault.
        if (!reused || dropped || this.signal.aborted) throw error;
        client = connections.fresh();
        return this.dispatch(client, outgoing);
      })
      .then(async (response) => {
        begun = true;
        const reply = await this.read(outgoing, response);
        // After a refusal, the body may lie unread on the connection. http.connection-reuse judges that by itself.
        const clean = !reply.json.problem && (reply.succeeded || outgoing.text === undefined);
        if (mayShare && clean) connections.keepIdle(client);
        else if (!connection) connections.end(client);
        return reply;
      })
      .catch((error) => {
        drop();
        return this.noReply(outgoing, `got no whole reply: ${messageOf(error)}`);
      });
    const reply = async () => {
      const ms = this.options.timeoutMs;
      const outcome = await within(ms, settled);
      if (outcome instanceof Reply) return outcome;
      throw outcome ?? this.noReply(outgoing, `got ${begun ? "a reply that did not end" : "no reply"} within ${ms} ms`);
    };
    return { request: outgoing, settled, reply, drop };
  }

  /** Opens a stream and resolves once its headers are here. */
  async stream(request: Partial<Request> = {}, { namesOnly = false } = {}): Promise<EventStream> {
    const headers = { accept: "text/event-stream", ...request.headers };
    const outgoing = this.prepare({ method: "GET", path: "/events", ...request, headers });
    const client = this.connections.fresh();
    const { timeoutMs, onEvent } = this.options;
    const opening = this.dispatch(client, outgoing).then(async (response) => {
      const head = await this.read(outgoing, response);
      if (head.status !== 200) return head;
      return new EventStream(head, response.body, () => this.connections.end(client), {
        timeoutMs,
        onEvent,
        namesOnly,
      });
    });
    const opened = await within(timeoutMs, opening).catch((error) => {
      throw this.noReply(outgoing, `got no reply: ${messageOf(error)}`);
    });
    if (!opened) throw this.noReply(outgoing, `got no headers within ${timeoutMs} ms`);
    this.last = opened;
    if (opened instanceof EventStream) return opened;
    throw new Violation(`${outgoing.label} answered ${opened.summary}.`, {
      expected: "200 text/event-stream",
      actual: opened.summary,
      shown: [opened],
      cause: `${outgoing.label} ${opened.summary}`,
    });
  }

  /** Writes the start of a request by hand, for framing that no HTTP client would produce. */
  async raw(request: Request, cut: (whole: string) => string = (whole) => whole): Promise<Socket> {
    const { method, path, headers, text = "", ...outgoing } = this.prepare(request);
    const { origin, timeoutMs } = this.options;
    const socket = await this.connections.socket(timeoutMs).catch((error) => {
      throw new NoReply(`${outgoing.label} could not connect: ${messageOf(error)}.`);
    });
    const lines = Object.entries({ host: new URL(origin).host, ...headers }).map((header) => header.join(": "));
    const whole = [`${method} ${path} HTTP/1.1`, ...lines, "", text].join("\r\n");
    await new Promise((written) => socket.write(cut(whole), written));
    return socket;
  }

  close(): void {
    this.closing.abort();
  }

  private prepare(request: Request): Outgoing {
    this.signal.throwIfAborted();
    this.options.onRequest?.(request);
    return new Outgoing(request, this.options.credential);
  }

  private async dispatch(client: Client, outgoing: Outgoing): Promise<Dispatcher.ResponseData> {
    const { method, path, headers } = outgoing;
    const response = await client.request({ method, path, headers, body: outgoing.body() });
    response.body.on("error", () => {});
    return response;
  }

  /** Reads a whole reply or, of a stream, only the head. */
  private async read(outgoing: Outgoing, { statusCode, headers, body }: Dispatcher.ResponseData): Promise<Reply> {
    const isStream = statusCode === 200 && STREAM_PATHS.some((path) => outgoing.route.endsWith(` ${path}`));
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of isStream ? [] : body) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) throw new Error(`its body went on past ${MAX_REPLY_BYTES / MIB} MiB`);
      chunks.push(chunk);
    }
    const reply = new Reply(outgoing, statusCode, headers, Buffer.concat(chunks));
    this.last = reply;
    if (!isStream) this.options.onReply?.(reply, String(this.options.credential.token));
    return reply;
  }

  private noReply(outgoing: Outgoing, what: string): NoReply {
    const exchange = () => ({ request: String(outgoing), response: `(${what})` });
    return new NoReply(`${outgoing.label} ${what}.`, { shown: [{ exchange }], cause: `${outgoing.label} ${what}` });
  }
}
