import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { Subsystem } from "../../../specs/protocol/constants.ts";
import { clip } from "../../runner/outcomes.ts";
import type { Transport } from "../../runner/transport.ts";
import type { Timeline } from "../timeline.ts";
import { Feed } from "./feed.ts";
import { gistOf, Marks } from "./marks.ts";
import type { Project } from "./project.ts";
import type { Reply } from "./replies.ts";
import { type Asked, askedIn, type Route, route } from "./routes.ts";
import { type State, valuesFor, type Writer } from "./state.ts";

/** A page that was opened from a file has the origin `null`. */
const LOOPBACK_ORIGIN = /^(null|https?:\/\/(([\w-]+\.)*localhost|127(\.\d+){3}|\[::1\])(:\d+)?)$/;

export interface Request extends Asked {
  route: Route;
  atMs: number;
  /** What a correct sidecar had to say when the request came. */
  usual: Reply;
  answer(reply?: Reply): void;
}

/** The requests of one route that a story has taken over. */
export interface Interception {
  requests: Request[];
  /** Later requests are answered as usual. */
  stop(): void;
  /** Stops, and gives the held requests their usual replies. */
  release(): void;
}

export interface SidecarSetting {
  transport: Transport;
  project: Project;
  heartbeatMs: number;
  /** Those that have a value. */
  subsystems: readonly Subsystem[];
  port?: number;
  token?: string;
}

/** A sidecar that does only what a story tells it to, and is otherwise correct. It shares no code with the mock. */
export class ScriptedSidecar {
  port: number;
  token: string;
  sessionId = randomUUID();
  state: State = {};
  readonly marks = new Marks();
  revision = 0;
  readonly events: Feed;
  readonly conversation: Feed;
  readonly requests: Request[] = [];
  /** Every token that it has had. */
  readonly tokens: string[] = [];
  private readonly handlers = new Map<Route, (request: Request) => void>();
  // With no time-outs, it never closes a connection that a client is about to use again.
  private readonly server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
    text(request).then(
      (body) => this.serve(request, body, response),
      () => response.destroy(),
    );
  });

  constructor(
    private readonly timeline: Timeline,
    readonly setting: SidecarSetting,
  ) {
    this.port = setting.port ?? 0;
    this.token = setting.token ?? randomUUID();
    this.events = new Feed(timeline, setting.heartbeatMs);
    this.conversation = new Feed(timeline, setting.heartbeatMs);
    this.conversation.replayForUnknownId = "none";
    this.setState(this.newValues(setting.subsystems));
  }

  newValues(subsystems: readonly Subsystem[], write: Writer = (place) => this.marks.next(place)): State {
    return valuesFor(subsystems, write, this.state);
  }

  /** Sends no event. */
  setState(values: State): void {
    this.state = { ...this.state, ...values };
    this.timeline.note("sidecar", `has ${gistOf(this.marks.in(this.state))}`);
  }

  get url(): string {
    return this.urlOf("/");
  }

  async listen(): Promise<void> {
    this.port = await this.setting.transport.listen(this.server, this.port);
    this.timeline.note("sidecar", `listens on port ${this.port}`);
  }

  /** From now on, connections are refused. */
  stopListening(): void {
    this.timeline.note("sidecar", "stops listening");
    for (const feed of [this.events, this.conversation]) feed.break("drop");
    this.server.close().closeAllConnections();
  }

  /** Becomes another sidecar at the same address: with a new state, an empty log and a new session. */
  restart(how: "graceful" | "crash"): void {
    if (how === "graceful") this.events.send([{ name: "server-close", data: { reason: "session-restart" } }]);
    this.events.break(how === "graceful" ? "end" : "drop");
    if (how === "crash") this.server.closeAllConnections();
    this.events.clear();
    this.sessionId = randomUUID();
    this.revision = 0;
    this.timeline.note("sidecar", `restarts${how === "crash" ? " after a crash" : ""}, with a new session and new ids`);
    this.setState(this.newValues(this.setting.subsystems));
  }

  publish(): void {
    const { port, token, sessionId, url } = this;
    this.tokens.push(token);
    this.setting.project.publish({
      version: 1,
      ownerToken: randomUUID(),
      port,
      token,
      sessionId,
      url,
      eventsUrl: this.urlOf("/events"),
      pid: process.pid,
      startedAt: new Date().toISOString(),
    });
    this.timeline.note("sidecar", "writes the discovery file");
  }

  unpublish(): void {
    this.setting.project.unpublish();
    this.timeline.note("sidecar", "removes the discovery file");
  }

  /**
   * Takes over the next `times` requests of a route, or that many reads of each path, since a client may read each
   * subsystem by itself. With no `reply`, they are held until the story answers them.
   */
  intercept(
    route: Route,
    reply?: Reply | ((request: Request) => Reply),
    times = Number.POSITIVE_INFINITY,
  ): Interception {
    const requests: Request[] = [];
    const stop = () => void this.handlers.delete(route);
    this.handlers.set(route, (request) => {
      if (requests.filter(({ path }) => route !== "read" || path === request.path).length >= times)
        return request.answer();
      requests.push(request);
      if (reply) request.answer(reply instanceof Function ? reply(request) : reply);
      else this.timeline.note("sidecar", "holds its reply back");
    });
    function release(): void {
      stop();
      for (const request of requests.splice(0)) request.answer();
    }
    return { requests, stop, release };
  }

  requestsTo(route: Route): Request[] {
    return this.requests.filter((request) => request.route === route);
  }

  private urlOf(path: string): string {
    return `http://127.0.0.1:${this.port}${path}?session=${encodeURIComponent(this.token)}`;
  }

  private serve(message: IncomingMessage, body: string, response: ServerResponse): void {
    grantCors(message, response);
    if (message.method === "OPTIONS") return void response.writeHead(204).end();
    response.setHeader("cache-control", "no-store");
    const asked = askedIn(message, body);
    const { method, path, lastEventId } = asked;
    const cursor = lastEventId === undefined ? "" : `, Last-Event-ID: ${lastEventId}`;
    this.timeline.note(
      "client",
      `${method} ${path}${cursor} ${clip(body.replaceAll(this.token, "[token]"), 120)}`.trim(),
    );
    const [kind, usual] = route(this, asked);
    const answer = (reply = usual) => {
      this.timeline.note("sidecar", reply.told);
      reply.send(response, this.timeline.time);
    };
    const request = { ...asked, route: kind, atMs: this.timeline.elapsedMs(), usual, answer };
    this.requests.push(request);
    (this.handlers.get(kind) ?? (() => answer()))(request);
  }
}

function grantCors({ headers }: IncomingMessage, response: ServerResponse): void {
  if (!headers.origin || !LOOPBACK_ORIGIN.test(headers.origin)) return;
  response.setHeader("access-control-allow-origin", headers.origin);
  response.setHeader("access-control-allow-credentials", "true");
  response.setHeader("access-control-allow-headers", headers["access-control-request-headers"] ?? "");
  response.setHeader("access-control-max-age", 600);
}
