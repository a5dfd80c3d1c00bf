import { readFileSync } from "node:fs";
import { Agent, type ClientRequestArgs, type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { ClientObject, Connection } from "../../../harness/client/subjects/object.ts";
import { ABILITIES } from "../../../harness/client/subjects/subject.ts";
import { type AdapterEmit, applyEvent, emptyViewState, type ViewState } from "../../../specs/conversation/index.ts";
import { pause, world } from "../world.ts";
import { type Frame, Parser } from "./parser.ts";

export type Json = Record<string, unknown>;

export interface Sending {
  body?: Json;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export interface Follower {
  path: string;
  lastId?: string;
  sessionId?: unknown;
  onOpen?(): void;
  onFrame(frame: Frame): void;
}

/** A correct client that shares nothing with ours. Faulty and permitted clients each override a method or two. */
export class PlainClient implements Connection {
  protected readonly agent = Object.assign(new Agent({ keepAlive: true }), {
    createConnection: ({ port }: ClientRequestArgs) => world.connect("127.0.0.1", Number(port)),
  });
  protected readonly signal: AbortSignal;
  protected isStale = false;
  protected isReading = false;
  protected onState: (state: { todos: unknown }) => void = () => {};
  private calls = 0;

  constructor(protected readonly sidecar: Parameters<ClientObject["connect"]>[0]) {
    this.signal = sidecar.signal;
    this.signal.addEventListener("abort", () => this.agent.destroy());
  }

  protected address(): { port: number; token: string } {
    return JSON.parse(readFileSync(join(this.sidecar.project, ".workflow/gui.json"), "utf8"));
  }

  protected async send(path: string, { body, headers, signal }: Sending = {}): Promise<IncomingMessage> {
    this.signal.throwIfAborted();
    const { port, token } = this.address();
    const options = { host: "127.0.0.1", port, path, agent: this.agent, signal, method: body ? "POST" : "GET" };
    return new Promise((resolve, reject) => {
      request({ ...options, headers: { authorization: `Bearer ${token}`, ...headers } }, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
  }

  protected async unwrap(response: IncomingMessage): Promise<Json> {
    const envelope = JSON.parse(await text(response));
    if (envelope.ok !== true) throw Object.assign(new Error(envelope.error), { code: envelope.code });
    return envelope.result;
  }

  protected async ask(path: string, sending?: Sending): Promise<Json> {
    return this.unwrap(await this.send(path, sending));
  }

  protected wait(_failures = 0): Promise<unknown> {
    return pause(40);
  }

  protected async follow(follower: Follower): Promise<void> {
    for (let failures = 0; !this.signal.aborted; await this.wait(failures++)) {
      const error = await this.connect(follower).catch((error) => error);
      if (!this.goesOn(error)) return;
    }
  }

  /** The error is `undefined` when the stream has ended properly. */
  protected goesOn(_error: NodeJS.ErrnoException | undefined): boolean {
    return true;
  }

  protected async connect(follower: Follower): Promise<void> {
    await this.noticeRestart(follower);
    const response = await this.send(follower.path, { headers: this.resumeHeaders(follower) });
    if (!this.isStream(response))
      throw Object.assign(new Error("refused"), { code: `http-${response.resume().statusCode}` });
    follower.onOpen?.();
    await this.read(response, follower);
  }

  protected isStream({ statusCode }: IncomingMessage): boolean {
    return statusCode === 200;
  }

  protected async noticeRestart(follower: Follower): Promise<void> {
    const { sessionId } = await this.ask("/health");
    if (sessionId !== follower.sessionId) Object.assign(follower, { sessionId, lastId: undefined });
  }

  protected resumeHeaders({ lastId }: Follower): Record<string, string> {
    return lastId === undefined ? {} : { "last-event-id": lastId };
  }

  protected async read(response: IncomingMessage, follower: Follower): Promise<void> {
    const parser = this.parser((frame) => this.receive(frame, follower), follower);
    this.watchSilence(response);
    try {
      for await (const chunk of response) parser.feed(chunk);
    } finally {
      parser.end();
    }
  }

  protected watchSilence(response: IncomingMessage): void {
    response.setTimeout(3 * this.sidecar.heartbeatMs, () => response.destroy());
  }

  protected parser(onFrame: (frame: Frame) => void, _follower: Follower): Parser {
    return new Parser(onFrame);
  }

  protected receive(frame: Frame, follower: Follower): void {
    follower.lastId = frame.id ?? follower.lastId;
    follower.onFrame(frame);
  }

  followEvents(onEvent: (event: { name: string; data: unknown }) => void): Promise<void> {
    return this.follow({
      path: "/events",
      onFrame: (frame) => onEvent({ name: frame.name ?? "message", data: dataOf(frame) }),
    });
  }

  followState(onState: (state: { todos: unknown }) => void): Promise<void> {
    this.onState = onState;
    return this.follow({
      path: "/events",
      onOpen: () => this.onStreamOpen(),
      onFrame: (frame) => this.changesState(frame) && this.refresh(),
    });
  }

  protected onStreamOpen(): void {
    void this.refresh();
  }

  protected changesState({ name }: Frame): boolean {
    return name === "state.changed" || name === "tool.invoked";
  }

  protected async refresh(): Promise<void> {
    this.isStale = true;
    if (this.isReading) return;
    this.isReading = true;
    while (this.isStale && !this.signal.aborted) {
      this.isStale = false;
      await this.readState().catch(() => this.afterFailedRead());
    }
    this.isReading = false;
  }

  protected async readState(): Promise<void> {
    this.onState({ todos: (await this.ask("/state")).todos });
  }

  protected async afterFailedRead(): Promise<void> {
    this.isStale = true;
    await this.wait();
  }

  followConversation(onView: (view: ViewState) => void): Promise<void> {
    let view = emptyViewState();
    const onFrame = (frame: Frame) => {
      view = this.fold(view, dataOf(frame) as AdapterEmit);
      onView(view);
    };
    return this.follow({ path: "/conversation/events", onFrame });
  }

  protected fold(view: ViewState, emit: AdapterEmit): ViewState {
    return applyEvent(view, emit);
  }

  call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
    const invokeId = this.newInvokeId();
    signal.addEventListener("abort", () => this.cancel(invokeId).catch(() => {}));
    return this.ask(`/tools/${this.escape(name)}`, { body: { args, invokeId } });
  }

  protected newInvokeId(): string {
    return `plain-${++this.calls}`;
  }

  protected escape(name: string): string {
    return encodeURIComponent(name);
  }

  protected cancel(invokeId: string): Promise<unknown> {
    return this.ask("/cancel", { body: { invokeId } });
  }
}

/** Data that is not JSON is handed over as it came. */
export function dataOf({ data }: Frame): unknown {
  try {
    return JSON.parse(data.join("\n"));
  } catch {
    return data.join("\n");
  }
}

export function asObject(Client: typeof PlainClient, can: ClientObject["can"] = ABILITIES): ClientObject {
  return { can, connect: (sidecar) => new Client(sidecar) };
}
