// How the Vite plugin and the Playwright fixture bring a page to a sidecar.

import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { connect } from "node:net";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UclError } from "../client/error.ts";
import type { Mock, MockOptions } from "../mock-server/index.ts";
import { noReply, type ProxyTarget, passOn } from "../mock-server/node/proxy.ts";
import { isBuiltIn } from "../specs/scenario.ts";

/** Where a page finds the sidecar on its own origin. */
export const DEFAULT_PATH = "/ucl";

/** With one slash at its start and none at its end. */
export function mountPath(path: string): string {
  const name = path.replace(/^\/+|\/+$/g, "");
  if (!name || /[?#:]/.test(name))
    throw new TypeError(`The sidecar's path must be like ${DEFAULT_PATH}, not "${path}"`);
  return `/${name}`;
}

/** Makes a scenario's path relative to a project's folder, wherever the command was run. */
export function scenarioIn(folder: string, scenario: MockOptions["scenario"]): MockOptions["scenario"] {
  const placed = <Name>(name: Name) => (typeof name === "string" && !isBuiltIn(name) ? resolve(folder, name) : name);
  return typeof scenario === "object" ? { ...scenario, extends: placed(scenario.extends) } : placed(scenario);
}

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

// A request of a Playwright test that has come to the dev server finds that test's mock by its mark.

/** Any header that CORS does not safelist would make each request to another origin ask for leave first. */
export const MARK_HEADER = "content-language";
/** For a shared worker, which gets no header. */
export const MARK_COOKIE = "ucl-test";

const MARK = /\bx-ucl-(\d{1,5})-[\da-f]{8}\b/;

/** A language tag for private use. It holds no token, since every site that the test visits gets to see it. */
export const newMark = (port: number) => `x-ucl-${port}-${crypto.randomUUID().slice(0, 8)}`;

/** Where the test that sent this request has its mock. The mark is in the path, so no other server can be reached. */
export function markedAddress({ headers }: IncomingMessage): { origin: string; prefix: string } | undefined {
  const [mark, port] = MARK.exec(`${headers[MARK_HEADER]} ${headers.cookie}`) ?? [];
  return mark && Number(port) < 2 ** 16 ? { origin: `http://127.0.0.1:${port}`, prefix: `/${mark}` } : undefined;
}
