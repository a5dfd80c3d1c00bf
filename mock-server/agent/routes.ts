// Routes of the agent's own, behind the token like the others.

import type { IncomingMessage } from "node:http";
import type { GuiHttpMethod, GuiRouteHandler, GuiRouteResult } from "../../specs/protocol/host.ts";
import { UserError } from "../../specs/user-error.ts";
import { Answer } from "../core/api.ts";
import { queryOf } from "../core/exchange.ts";
import { paramsOf, type Routes } from "../core/router.ts";
import { asSent } from "./guards.ts";

const withoutNames = (route: string) => route.replace(/\/:[^/]*/g, "/:");

/** It takes the place of a route that answers the same requests. */
export function addRoute(routes: Routes, method: GuiHttpMethod, pattern: string, handler: GuiRouteHandler): void {
  if (!/^(GET|POST) \/[^?#]*$/.test(`${method} ${pattern}`) || typeof handler !== "function") {
    throw new UserError("registerRoute takes GET or POST, a path that begins with / and has no query, and a function");
  }
  // Escaped as a client would send it.
  const route = `${method} ${new URL(`http://sidecar${pattern}`).pathname}`;
  const replaced = Object.keys(routes).find((other) => withoutNames(other) === withoutNames(route));
  routes[replaced ?? route] = async (_, request) => {
    const { path, body, raw } = request;
    const params = paramsOf(route, `${method} ${path}`) ?? {};
    return answerOf((await handler({ params, query: queryOf(request), body, raw: raw as IncomingMessage })) ?? {});
  };
}

function answerOf({ result, error, code, ...given }: GuiRouteResult): Answer {
  const failed = error !== undefined && error !== null;
  const { status = failed ? 400 : 200 } = given;
  if (!(Number.isInteger(status) && status >= 200 && status < 600)) throw new Error(`${status} is no status to end on`);
  if (failed) return new Answer(status, { ok: false, error: String(error), code });
  return new Answer(status, { ok: true, result: asSent(result) });
}
