// The Express app and the socket under it.
import { once } from "node:events";
import { createServer as createHttpServer, IncomingMessage, type Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import cors from "cors";
import express, { type Express, type Request, type RequestHandler, type Response } from "express";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { isLoopback } from "../core/access.ts";
import { refusalOf, replyOf } from "../core/api.ts";
import { every, systemClock } from "../core/clock.ts";
import type { Listener } from "../core/exchange.ts";
import { malformedPath } from "../core/refusal.ts";
import { requestOf, wireOf } from "./exchange.ts";

/** How long a stop waits for clients to take their last bytes. */
const GRACE_MS = 500;
const IDLE_SWEEP_MS = 5;
/** Long, so that a client seldom reuses a socket at the moment when it is dropped. */
const KEEP_ALIVE_MS = 120_000;

// Credentials are for an EventSource opened `withCredentials`.
const grant = cors({ origin: true, credentials: true, methods: ["GET", "POST"], maxAge: 600, preflightContinue: true });

export const isLoopbackOrigin = (origin: string) => isLoopback(/^https?:\/\/(.*)$/.exec(origin)?.[1] ?? "");

/** The loopback origins, and these. Browsers give a page from a file the origin `null`. */
export function allowing(origins: readonly string[] = []): (origin: string) => boolean {
  const listed = origins.includes("file://") ? [...origins, "null"] : origins;
  return (origin) => isLoopbackOrigin(origin) || listed.includes(origin);
}

export function createServer(listener: Listener, originAllowed = isLoopbackOrigin) {
  const app = express().disable("x-powered-by").enable("case sensitive routing").enable("strict routing");
  // Express ends up here after a throw, and with no error for an address that it cannot read.
  const onRequest = (req: IncomingMessage, res: ServerResponse) =>
    app(req as Request, res as Response, (error) => wireOf(res).send(replyOf(refusalOf(error ?? malformedPath()))));
  const options = { ...messageClasses(app), requireHostHeader: false, keepAliveTimeout: KEEP_ALIVE_MS };
  const http: Server = createHttpServer(options, onRequest)
    .on("checkExpectation", onRequest)
    .on("connect", (_req, socket) => refuseRaw(socket))
    .on("clientError", (_error, socket) => refuseRaw(socket));

  /** Grants CORS to an origin that is allowed. */
  const allowOrigin: RequestHandler = (req, res, next) =>
    req.headers.origin !== undefined && server.originAllowed(req.headers.origin) ? grant(req, res, next) : next();
  const server = {
    /** What is added to it before `listen` sees requests before the listener does. */
    app,
    http,
    originAllowed,
    allowOrigin,
    /** Resolves to the port. 0 takes any free one. */
    async listen(port = 0): Promise<number> {
      app.use((req, res) => allowOrigin(req, res, () => listener(requestOf(req, res), wireOf(res))));
      try {
        // The backlog lets a thousand clients connect at once.
        await once(http.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
      } catch (error) {
        const inUse = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
        throw new UserError(
          inUse ? `port ${port} is in use` : `cannot listen on port ${port}: ${messageOf(error)}`,
          "Choose another port, or leave it out to get a free one.",
        );
      }
      return (http.address() as AddressInfo).port;
    },
    async close(): Promise<void> {
      const closed = new Promise((resolve) => http.close(resolve));
      const stopSweeping = every(systemClock, IDLE_SWEEP_MS, () => http.closeIdleConnections());
      const callOff = systemClock.after(GRACE_MS, () => http.closeAllConnections());
      await closed;
      stopSweeping();
      callOff();
    },
  };
  return server;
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
  systemClock.after(GRACE_MS, () => socket.destroy());
}
