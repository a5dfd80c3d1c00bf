import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { UclError } from "../../client/error.ts";
import type { Mock } from "../../mock-server/index.ts";
import { noReply, type ProxyTarget, passOn } from "../../mock-server/node/proxy.ts";

/** Where the sidecar is at this moment. It throws a `UclError` if there is none. */
export type Locate = () => ProxyTarget | Promise<ProxyTarget>;

/** Long enough for a restart, and short enough that a page soon learns that there is no agent. */
const HOLD_MS = 2000;
const POLL_MS = 50;

/** A mock that has been taken down, and is not worth waiting for. */
class Down extends UclError {}

export function whereIs(mock: Mock): Required<Omit<ProxyTarget, "path">> {
  const { down, sidecar } = mock.status();
  if (down) throw new Down("unreachable", down);
  return { origin: sidecar.origin, token: sidecar.token };
}

/** Passes a request to whichever sidecar runs now, with its token. While none does, it holds the request for a moment. */
export async function relay(req: IncomingMessage, res: ServerResponse, path: string, locate: Locate): Promise<void> {
  let target: ProxyTarget;
  try {
    target = await whenListening(locate);
  } catch (error) {
    const { code, message } = error as UclError;
    return noReply(res, 503, code, message);
  }
  if (!res.closed) await passOn(req, res, { ...target, path });
}

/** It asks before it sends, since a request's body can be sent only once. */
async function whenListening(locate: Locate): Promise<ProxyTarget> {
  for (const deadline = Date.now() + HOLD_MS; ; await sleep(POLL_MS)) {
    try {
      const target = await locate();
      await knock(new URL(target.origin));
      return target;
    } catch (error) {
      if (error instanceof Down || Date.now() >= deadline) throw error;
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
