import type { Access } from "./access.ts";
import { andThen } from "./async.ts";
import type { Request } from "./exchange.ts";
import type { JsonObject } from "./json.ts";
import { isRefusal, malformedPath, Refusal } from "./refusal.ts";

/** Returns the reply's `result` or, to answer with SSE, a function that takes the stream. */
export type Route = (body: JsonObject, request: Request) => unknown;

/** By method and path. A segment may be a parameter, as in `GET /state/:sub`. */
export type Routes = Record<string, Route>;

/** The decoded parameters of a request, such as `GET /state/goal`, if it fits the route. */
export function paramsOf(route: string, asked: string): Record<string, string> | undefined {
  const [wanted, given] = [route.split("/"), asked.split("/")];
  const fits = (part: string, at: number) => (part.startsWith(":") ? given[at] !== "" : part === given[at]);
  if (wanted.length !== given.length || !wanted.every(fits)) return undefined;
  const escaped = wanted.flatMap((part, at) => (part.startsWith(":") ? [[part.slice(1), given[at]]] : []));
  try {
    return Object.fromEntries(escaped.map(([name, value = ""]) => [name, decodeURIComponent(value)]));
  } catch {
    throw malformedPath();
  }
}

export function createRouter(routes: Routes, access: Access) {
  const router = {
    routes,
    find(request: Request): Route | undefined {
      const asked = `${request.method} ${request.path}`;
      if (!asked.includes("/:") && router.routes[asked]) return router.routes[asked];
      for (const [pattern, route] of Object.entries(router.routes)) {
        const params = pattern.includes("/:") && paramsOf(pattern, asked);
        if (!params) continue;
        [request.param] = Object.values(params);
        return route;
      }
      return undefined;
    },
    async notFound(request: Request): Promise<never> {
      try {
        await access.accept(request);
      } catch (error) {
        // A stranger does not learn which routes exist. For anyone else the route matters more than the body.
        if (isRefusal(error, "unauthorized")) throw error;
      }
      throw new Refusal("not_found", `There is no such route for ${request.method}`);
    },
    /** The route of a request that may have it. It refuses any other. */
    admit(request: Request): Route | Promise<Route> {
      access.checkHost(request);
      const route = router.find(request);
      return route ? andThen(access.accept(request), () => route) : router.notFound(request);
    },
    handle: (request: Request): unknown => andThen(router.admit(request), (run) => run(request.body ?? {}, request)),
  };
  return router;
}
