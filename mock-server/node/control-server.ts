// The control port: the control API, the inspector's page, and a way to the sidecar that outlasts restarts.
import { FEED_PATH, SIDECAR_PREFIX } from "../../specs/control.ts";
import { feed } from "../control/feed.ts";
import type { Controls } from "../control/interface.ts";
import type { Lifecycle } from "../control/lifecycle.ts";
import { controlRoutes } from "../control/routes.ts";
import { createApi, listenerOf } from "../core/api.ts";
import { Refusal } from "../core/refusal.ts";
import type { Stream } from "../core/streams.ts";
import { requestOf } from "./exchange.ts";
import { servePage } from "./inspector-page.ts";
import { forward } from "./proxy.ts";
import { createServer, isLoopbackOrigin } from "./server.ts";

export function createControlServer(mock: Lifecycle, controls: Controls, token: string) {
  const routes = { ...controlRoutes(controls), [`GET ${FEED_PATH}`]: () => (stream: Stream) => feed(mock, stream) };
  const api = createApi(routes, { token });
  const server = createServer(listenerOf(api));
  server.app.use(server.allowOrigin, (req, res, next) => {
    api.access.checkHost(req);
    if (req.headers.origin !== undefined && !isLoopbackOrigin(req.headers.origin)) {
      throw new Refusal("unauthorized", "The Origin is not a loopback origin");
    }
    if (req.method === "GET" && req.path === "/") return servePage(res);
    const request = requestOf(req, res);
    if (request.preflight || !req.url.startsWith(`${SIDECAR_PREFIX}/`)) return next();
    const { origin, token } = mock.sidecar();
    const path = req.url.slice(SIDECAR_PREFIX.length);
    const target = { origin, path, token: api.access.authenticate(request) ? token : undefined };
    return forward(req, res, target).catch(() => res.destroy());
  });
  return server;
}
