// The Express app and the socket under it.
import { once } from "node:events";
import { createServer as createHttpServer, IncomingMessage, type Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import express, { type Express, type Request, type RequestHandler, type Response } from "express";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { Refusal } from "../refusal.ts";
import type { Context } from "./index.ts";
import { answer } from "./replies.ts";
import type { Handler } from "./routes.ts";

export interface ServerParts {
  /** The address to listen on. */
  address: string;
  /** Runs once all parts are in place, before any client can come. */
  prepare(): void;
  /** Sees every request first. */
  front: RequestHandler;
  /** Ends the calls in flight, and resolves when they have answered. */
  endCalls(): Promise<void>;
  /** Sends `server-close`, and ends every stream. */
  endStreams(reason: string): void;
  stopListening(): Promise<void>;
  shutdown(reason: string): Promise<void>;
}

export interface Transport {
  server: Server;
}

/** How long a stop waits for clients to take their last bytes. */
const GRACE_MS = 500;
const IDLE_SWEEP_MS = 5;
/** Long, so that a client seldom reuses a socket at the moment when it is dropped. */
const KEEP_ALIVE_MS = 120_000;

export function serverParts(context: Context): ServerParts {
  return {
    address: "127.0.0.1",
    prepare() {},
    front: (_req, _res, next) => next(),
    async endCalls() {
      for (const call of context.calls.inFlight()) call.abort("The sidecar is stopping");
      await new Promise(setImmediate);
    },
    endStreams(reason) {
      context.pushEvent("server-close", { reason });
      for (const stream of [...context.subscribers, ...context.followers]) stream.end();
    },
    async stopListening() {
      const { server } = context;
      const closed = new Promise((resolve) => server.close(resolve));
      const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(deadline);
    },
    async shutdown(reason) {
      await context.discovery.remove();
      await context.endCalls();
      context.endStreams(reason);
      await context.stopListening();
      // Calls that slipped in while the last connections were closing.
      await context.endCalls();
    },
  };
}

export function createServer(context: Context): Transport {
  const app = createApp(context);
  const listener = (incoming: IncomingMessage, outgoing: ServerResponse) => {
    const [req, res] = [incoming as Request, outgoing as Response];
    const fail = (error: unknown) => answer(context, req, res, context.failure(error ?? new URIError(), req));
    app(req, res, fail);
  };
  const options = { ...messageClasses(app), requireHostHeader: false, keepAliveTimeout: KEEP_ALIVE_MS };
  const server = createHttpServer(options, listener)
    .on("checkExpectation", listener)
    .on("connect", (_req, socket) => refuseRaw(socket))
    .on("clientError", (_error, socket) => refuseRaw(socket));
  return { server };
}

/** Resolves to the port. */
export async function listen({ server, settings, address }: Context): Promise<number> {
  try {
    // The backlog lets a thousand clients connect at once.
    await once(server.listen({ port: settings.port, host: address, backlog: 4096 }), "listening");
  } catch (error) {
    const inUse = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    throw new UserError(
      inUse ? `port ${settings.port} is in use` : `cannot listen on port ${settings.port}: ${messageOf(error)}`,
      "Choose another port, or leave it out to get a free one.",
    );
  }
  return (server.address() as AddressInfo).port;
}

function createApp(context: Context): Express {
  const app = express().disable("x-powered-by").enable("case sensitive routing").enable("strict routing");
  app.use(context.front, (req, res, next) => {
    if (!context.hostAllowed(req.headers.host)) throw new Refusal("unauthorized", "The Host is not a loopback host");
    context.cors(req, res, next);
  });
  for (const [route, handler] of Object.entries(context.routes)) {
    const [method, path = ""] = route.split(" ");
    // With `all`, Express neither answers OPTIONS itself nor hands HEAD to a GET route.
    app.route(path).all((req, res, next) => (req.method === method ? serve(context, handler, req, res) : next()));
  }
  return app.use(async (req, res) => answer(context, req, res, await context.notFound(req)));
}

function serve(context: Context, handler: Handler, req: Request, res: Response): unknown {
  return andThen(context.accept(req), (body) =>
    andThen(handler({ req, res, body }), (result) => {
      if (result !== undefined) answer(context, req, res, { result });
    }),
  );
}

/** Like `await`, but a value that is ready costs no promise: most requests need none. */
function andThen<T>(value: T | Promise<T>, next: (value: T) => unknown): unknown {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Express swaps the prototype of each request and response, which costs most of its speed, unless they have it already. */
function messageClasses(app: Express) {
  class AppRequest extends IncomingMessage {}
  class AppResponse<Incoming extends IncomingMessage> extends ServerResponse<Incoming> {}
  app.request = Object.setPrototypeOf(AppRequest.prototype, app.request);
  app.response = Object.setPrototypeOf(AppResponse.prototype, app.response);
  return { IncomingMessage: AppRequest, ServerResponse: AppResponse };
}

/** Answers what never became a request. Node's own answer has no envelope. */
function refuseRaw(socket: Duplex): void {
  socket.on("error", () => {});
  if (!socket.writable) return;
  const body = JSON.stringify({ ok: false, error: "The request is not valid HTTP", code: "bad_request" });
  const headers = `content-type: application/json\r\ncache-control: no-store\r\ncontent-length: ${body.length}`;
  socket.resume().end(`HTTP/1.1 400 Bad Request\r\nconnection: close\r\n${headers}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), GRACE_MS).unref();
}
