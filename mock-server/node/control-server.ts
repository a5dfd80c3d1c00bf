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
import { noReply, passOn } from "./proxy.ts";
import { createServer, isLoopbackOrigin } from "./server.ts";

export function createControlServer(mock: Lifecycle, controls: Controls, token: string) {
  // The feed outlasts the sidecar, so that its readers see the last calls and streams end.
  const closing = new AbortController();
  const follow = (stream: Stream) => feed(mock, stream, closing.signal);
  const routes = { ...controlRoutes(controls), [`GET ${FEED_PATH}`]: () => follow };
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
    // Its port may be somebody else's by now.
    if (mock.down()) return noReply(res, 503, "unreachable", "No sidecar is running");
    const { origin, token } = mock.sidecar();
    const path = req.url.slice(SIDECAR_PREFIX.length);
    const target = { origin, path, token: api.access.authenticate(request) ? token : undefined };
    return passOn(req, res, target);
  });
  return {
    listen: server.listen,
    close() {
      closing.abort();
      return server.close();
    },
  };
}
