import type { Access } from "./access.ts";
import { andThen } from "./async.ts";
import type { Request } from "./exchange.ts";
import type { JsonObject } from "./json.ts";
import { isRefusal, Refusal } from "./refusal.ts";

/** Returns the reply's `result` or, to answer with SSE, a function that takes the stream. */
export type Route = (body: JsonObject, request: Request) => unknown;

/** By method and path. The last segment may be a parameter, as in `GET /state/:sub`. */
export type Routes = Record<string, Route>;

export function createRouter(routes: Routes, access: Access) {
  const router = {
    routes,
    find(request: Request): Route | undefined {
      const asked = `${request.method} ${request.path}`;
      if (!asked.includes(":") && router.routes[asked]) return router.routes[asked];
      const cut = asked.lastIndexOf("/") + 1;
      const pattern = Object.keys(router.routes).find((route) => route.startsWith(`${asked.slice(0, cut)}:`));
      if (!pattern || cut === asked.length) return undefined;
      request.param = decodeURIComponent(asked.slice(cut));
      return router.routes[pattern];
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
