// The control port: the control API, the inspector's page, and a way to the sidecar that outlasts restarts.
import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { FEED_PATH, SIDECAR_PREFIX } from "../../specs/control.ts";
import { type JournalRecord, present } from "../behaviour/journal/records.ts";
import type { Controls } from "../control/interface.ts";
import type { Lifecycle } from "../control/lifecycle.ts";
import { controlRoutes } from "../control/routes.ts";
import { createApi, listenerOf } from "../core/api.ts";
import { onAbort } from "../core/async.ts";
import { cursorOf } from "../core/event-log.ts";
import { Refusal } from "../core/refusal.ts";
import type { Stream } from "../core/streams.ts";
import { requestOf } from "./exchange.ts";
import { packageFile } from "./package-file.ts";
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

/** Sends the journal and the status, and then each change of either. */
function feed({ journal, status, statusChanged }: Lifecycle, stream: Stream, closed: AbortSignal): void {
  const sendStatus = () => stream.send({ name: "status", data: JSON.stringify(status()) });
  const sendEntry = (record: JournalRecord) =>
    stream.send({ id: record.revision, name: record.kind, data: JSON.stringify(present(record)) });
  journal.changedAfter(cursorOf(stream.request)).forEach(sendEntry);
  sendStatus();
  for (const stop of [journal.watch(sendEntry), statusChanged.on(sendStatus), onAbort(closed, stream.end)]) {
    stream.request.onClose(stop);
  }
}

const POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline'",
  "style-src 'unsafe-inline'",
  "img-src data:",
  "font-src data:",
  "connect-src 'self' http://127.0.0.1:*",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** The page holds no secret, so it needs no token: it can then say itself that the token is wrong. */
async function servePage(res: ServerResponse): Promise<void> {
  const page = await readFile(packageFile("dist/mock-server/inspector/index.html")).catch(() => {
    throw new Refusal("not_found", "The inspector page has not been built: run `npm run build`");
  });
  res.writeHead(200, {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": POLICY,
    "cache-control": "no-store",
    // The page's address holds the token.
    "referrer-policy": "no-referrer",
  });
  res.end(page);
}
