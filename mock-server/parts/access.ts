// Who may talk to the sidecar.
import { timingSafeEqual } from "node:crypto";
import cors from "cors";
import type { Request, RequestHandler } from "express";
import type { JsonObject } from "../json.ts";
import { isRefusal, Refusal } from "../refusal.ts";
import type { Context } from "./index.ts";

export interface AccessParts {
  /** The guard against DNS rebinding. */
  hostAllowed(host: string | undefined): boolean;
  originAllowed(origin: string): boolean;
  /** Grants CORS to allowed origins, and answers their preflights. */
  cors: RequestHandler;
  /** The token that a request offers: in its header, else in its query, else in its body. */
  credential(req: Request, body?: JsonObject): string | undefined;
  tokenMatches(given: string | undefined): boolean;
  authenticate(req: Request, body?: JsonObject): boolean;
  /** Authenticates a request and reads its body, in that order where it can. Only a POST has a body other than `{}`. */
  accept(req: Request): JsonObject | Promise<JsonObject>;
}

const LOOPBACK_HOST = /^(?:(?:[\w-]+\.)*localhost\.?|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?$/i;

export const unauthorized = () => new Refusal("unauthorized", "The token is missing or wrong");

export function queryOf({ url }: Request): URLSearchParams {
  const start = url.indexOf("?");
  return new URLSearchParams(start < 0 ? "" : url.slice(start));
}

export function accessParts(context: Context): AccessParts {
  const grant = cors({ origin: true, methods: ["GET", "POST"], maxAge: 600 });
  const token = Buffer.from(context.settings.token);

  async function acceptPost(req: Request): Promise<JsonObject> {
    const trusted = context.authenticate(req);
    if (!trusted && context.credential(req) !== undefined) throw unauthorized();
    const body = await context.body(req).catch((error: unknown) => {
      throw !trusted && isRefusal(error, "invalid_body") ? unauthorized() : error;
    });
    if (!trusted && !context.authenticate(req, body)) throw unauthorized();
    return body;
  }

  return {
    // HTTP/1.0 has no Host, and no browser leaves it out.
    hostAllowed: (host) => host === undefined || LOOPBACK_HOST.test(host),
    originAllowed: (origin) =>
      LOOPBACK_HOST.test(/^https?:\/\/(.*)$/.exec(origin)?.[1] ?? "") || context.settings.corsOrigins.includes(origin),
    cors(req, res, next) {
      const { origin } = req.headers;
      if (origin === undefined || !context.originAllowed(origin)) return next();
      // For an EventSource opened `withCredentials`.
      res.setHeader("access-control-allow-credentials", "true");
      grant(req, res, next);
    },
    credential(req, body) {
      const bearer = /^bearer +(.+)$/i.exec(req.headers.authorization ?? "")?.[1];
      if (bearer) return bearer;
      const query = queryOf(req);
      return (query.get("session") ?? query.get("token")) || (typeof body?.token === "string" ? body.token : undefined);
    },
    tokenMatches(given) {
      const bytes = Buffer.from(given ?? "");
      return bytes.length > 0 && bytes.length === token.length && timingSafeEqual(bytes, token);
    },
    authenticate: (req, body) => context.tokenMatches(context.credential(req, body)),
    accept(req) {
      if (req.method === "POST") return acceptPost(req);
      if (!context.authenticate(req)) throw unauthorized();
      return {};
    },
  };
}
