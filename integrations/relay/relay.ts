import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { UclError } from "../../client/error.ts";
import { forward, type ProxyTarget } from "../../mock-server/node/proxy.ts";

/** Where the sidecar is at this moment. It throws a `UclError` if there is none. */
export type Locate = () => ProxyTarget | Promise<ProxyTarget>;

/** Long enough for a restart, and short enough that a page soon learns that there is no agent. */
const HOLD_MS = 2000;
const POLL_MS = 50;

/** Passes a request to whichever sidecar runs now, with its token. While none does, it holds the request for a moment. */
export async function relay(req: IncomingMessage, res: ServerResponse, path: string, locate: Locate): Promise<void> {
  let target: ProxyTarget;
  try {
    target = await whenListening(locate);
  } catch (error) {
    // An EventSource gives up for good on an error status, but comes back after a broken connection.
    const isEventSource = req.headers.accept === "text/event-stream" && req.headers["cache-control"] === "no-cache";
    if (isEventSource) return void res.destroy();
    const { code, message } = error as UclError;
    return refuse(res, 503, code, message);
  }
  if (res.closed) return;
  // A reply, because a browser sends a call again when its connection closes without one.
  await forward(req, res, { ...target, path }).catch(() =>
    refuse(res, 502, "unreachable", "The sidecar closed the connection without a reply"),
  );
}

/** It asks before it sends, since a request's body can be sent only once. */
async function whenListening(locate: Locate): Promise<ProxyTarget> {
  for (const deadline = Date.now() + HOLD_MS; ; await sleep(POLL_MS)) {
    try {
      const target = await locate();
      await knock(new URL(target.origin));
      return target;
    } catch (error) {
      if (Date.now() >= deadline) throw error;
    }
  }
}

async function knock({ hostname, port, origin }: URL): Promise<void> {
  const socket = connect(Number(port || 80), hostname);
  try {
    await once(socket, "connect");
  } catch {
    throw new UclError("unreachable", `Nothing listens at ${origin}. Is the sidecar running?`);
  } finally {
    socket.destroy();
  }
}

/** Answers with an error envelope, as a sidecar would. */
export function refuse(res: ServerResponse, status: number, code: string, error: string): void {
  if (res.headersSent) return void res.destroy();
  res.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
  res.end(JSON.stringify({ ok: false, error, code }));
}
