import type { Request, Response } from "express";
import type { Health } from "../../specs/protocol/wire.ts";
import type { JsonObject } from "../json.ts";
import { isRefusal, Refusal } from "../refusal.ts";
import type { Context } from "./index.ts";
import type { Outcome } from "./replies.ts";

/** Gets a request that has been accepted. It returns the reply's `result`, or nothing if it answers through `res`. */
export type Handler = (request: { req: Request; res: Response; body: JsonObject }) => unknown;

export interface RouteParts {
  /** By method and Express path, as in `GET /state/:sub`. */
  routes: Record<string, Handler>;
  health(): Health;
  notFound(req: Request): Promise<Outcome>;
}

export function routeParts(context: Context): RouteParts {
  return {
    routes: {
      "GET /health": () => context.health(),
      "GET /tools": () => context.catalogue.list(),
      "POST /tools/:name": ({ req, res, body }) => context.invoke(String(req.params.name), body, res),
      "POST /cancel": ({ body }) => context.cancel(body),
      "GET /state": () => context.state.snapshot(),
      "GET /state/:sub": ({ req }) => context.state.subsystem(String(req.params.sub)),
      "GET /events": ({ req, res }) => context.subscribe(req, res),
      "GET /conversation": () => context.conversation.history(),
      "GET /conversation/events": ({ req, res }) => context.followConversation(req, res),
    },
    health: () => ({
      healthy: true,
      sessionId: context.settings.sessionId,
      approvalMode: context.state.get("approvalMode"),
    }),
    async notFound(req) {
      try {
        await context.accept(req);
      } catch (error) {
        // A stranger does not learn which routes exist. For anyone else the route matters more than the body.
        if (isRefusal(error, "unauthorized")) return error;
      }
      return new Refusal("not_found", `There is no such route for ${req.method}`);
    },
  };
}
