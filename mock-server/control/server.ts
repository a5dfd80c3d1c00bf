// The control port. It is a sidecar with other routes, and so has the same authentication, envelopes and streams.
import { FEED_PATH, SIDECAR_PREFIX } from "../../specs/control.ts";
import { UserError } from "../../specs/user-error.ts";
import { Refusal, type Sidecar, startSidecar } from "../sidecar.ts";
import type { World } from "../world.ts";
import { feedRoute } from "./feed.ts";
import type { Controls } from "./interface.ts";
import { servePage } from "./page.ts";
import { forward } from "./proxy.ts";
import { controlRoutes } from "./routes.ts";

export function startControl(
  controls: Controls,
  world: World,
  address: { port?: number; token: string },
): Promise<Sidecar> {
  return startSidecar({
    ...address,
    fixtures: false,
    parts: {
      routes: (_, context) => ({
        ...controlRoutes(controls),
        [`GET ${FEED_PATH}`]: feedRoute(context, controls, world),
      }),
      // This part runs behind the Host guard, and before the routes with their token check.
      cors: (cors, context) => (req, res, next) => {
        const { origin } = req.headers;
        if (origin !== undefined && !context.originAllowed(origin)) {
          throw new Refusal("unauthorized", "The Origin is not a loopback origin");
        }
        cors(req, res, () => {
          if (req.url.startsWith(`${SIDECAR_PREFIX}/`)) forward(context, controls.status().sidecar, req, res);
          else if (req.method === "GET" && req.path === "/") servePage(res).catch(next);
          else next();
        });
      },
      failure: (failure) => (error, req) =>
        error instanceof UserError ? new Refusal("bad_request", error.message) : failure(error, req),
      endStreams: (_, context) => () => {
        for (const stream of context.subscribers) stream.end();
      },
    },
  });
}
