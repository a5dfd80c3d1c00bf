import type { Clock } from "../specs/clock.ts";
import { DEFAULT_HEARTBEAT_MS } from "../specs/protocol/constants.ts";
import { discoverer, type Endpoint, endpointAt } from "./endpoint.ts";
import { type Link, request } from "./exchange.ts";
import { systemClock } from "./waiting.ts";

export type Target =
  /** The token may be in the URL, as `?session=`. A proxy's path, such as `/ucl`, needs none. */
  | { url: string | URL; token?: string }
  /** Node only: a project folder or its `gui.json`. */
  | { discovery: string };

export interface ClientOptions {
  /** What the sidecar is set to. A stream that is silent for two heartbeats and a second is opened again. */
  heartbeatMs?: number;
  /** The limit for every request but a tool call; 0 sets none. */
  requestTimeoutMs?: number;
  /** The wait before a stream is opened again doubles from `minMs` to `maxMs`. */
  backoff?: { minMs?: number; maxMs?: number };
  fetch?: typeof fetch;
  /** For a test that moves the time itself. */
  clock?: Clock;
  /** Whether a browser's tabs share their streams. By default they do, unless `fetch` is given. */
  shareAcrossTabs?: boolean;
}

/** How a client reaches its sidecar. */
export type Connector = ReturnType<typeof createConnector>;

const PROBE_MS = 2000;

/** Web Locks need a secure context, which loopback is. Node has them too, but no limit on connections. */
const canTakeTurns = () => "document" in globalThis && typeof navigator.locks?.request === "function";

export function createConnector(options: Target & ClientOptions) {
  const {
    heartbeatMs = DEFAULT_HEARTBEAT_MS,
    requestTimeoutMs = 30_000,
    fetch = defaultFetch(),
    clock = systemClock,
  } = options;
  const fixed = "discovery" in options ? undefined : endpointAt(options.url, options.token);
  const locate = "discovery" in options ? discoverer(options.discovery) : async () => fixed as Endpoint;
  // A `fetch` of the caller's may lead to another sidecar in each tab, as the browser mock's does.
  const sharesConnections = fixed && (options.shareAcrossTabs ?? !options.fetch) && canTakeTurns();
  let needsNoCookies: Promise<boolean> | undefined;

  const link = async (signal?: AbortSignal): Promise<Link> => ({
    ...(await locate()),
    fetch,
    clock,
    signal,
    patienceMs: requestTimeoutMs,
    silenceMs: 2 * heartbeatMs + 1000,
  });

  /**
   * A running call holds one of the six connections that a browser allows to an origin. Requests without cookies have
   * six of their own, so calls that go without cannot hold up a stream, a read, a cancel or the loading of a page.
   */
  async function linkForCall(): Promise<Link> {
    const plain = await link();
    if (!sharesConnections || !`${plain.base}/`.startsWith(`http://${location.host}/`)) return plain;
    const withoutCookies: Link = { ...plain, credentials: "omit" };
    // A proxy may want its cookies, and a call must not be sent twice to find that out.
    needsNoCookies ??= request({ ...withoutCookies, patienceMs: PROBE_MS }, "/health").then(
      () => true,
      () => false,
    );
    if (await needsNoCookies) return withoutCookies;
    needsNoCookies = undefined;
    return plain;
  }

  return {
    link,
    linkForCall,
    clock,
    backoff: { minMs: 250, maxMs: 5000, ...options.backoff },
    /** The token comes from a discovery file or a proxy, so a refusal may end when the sidecar writes a new one. */
    tokenMayChange: !fixed?.token,
    /** The address comes from a discovery file, so a server that is no sidecar may give way to one. */
    addressMayChange: !fixed,
    /** Tabs with the same name for their sidecar share its streams. Without one, this client shares none. */
    nameAmongTabs: sharesConnections ? `${fixed.base} ${fixed.token}` : undefined,
  };
}

/** Whether the global `fetch` heeds `HTTP_PROXY`, which it then does for loopback too. Node does so only when told to. */
function usesEnvProxy(): boolean {
  // Deno needs leave to read its variables, and may take a proxy from the system too.
  if ("Deno" in globalThis) return true;
  const { env = {}, execArgv = [] } = globalThis.process ?? {};
  if ("Bun" in globalThis) return Object.keys(env).some((name) => /^(http|all)_proxy$/i.test(name));
  return env.NODE_USE_ENV_PROXY === "1" || `${execArgv} ${env.NODE_OPTIONS}`.includes("--use-env-proxy");
}

const LOOPBACK = /^http:\/\/(127(\.\d+){3}|localhost|\[::1\])[:/]/;

/** The global `fetch`, except where that would show the token to a proxy. */
function defaultFetch(): typeof globalThis.fetch {
  const { fetch } = globalThis;
  if (!usesEnvProxy()) return fetch;
  return (url, init) => (LOOPBACK.test(String(url)) ? fetchDirectly(String(url), init) : fetch(url, init));
}

/** As much of `fetch` as the client uses. */
function fetchDirectly(url: string, { method, headers, body, signal }: RequestInit = {}): Promise<Response> {
  // Not imports, so that a bundler for the browser finds no Node module here.
  const http = process.getBuiltinModule("node:http");
  const { Readable } = process.getBuiltinModule("node:stream");
  const options = { method, headers: Object.fromEntries(new Headers(headers)), signal: signal ?? undefined };
  return new Promise<import("node:http").IncomingMessage>((resolve, reject) => {
    http
      .request(url, { ...options, agent: new http.Agent() }, resolve)
      .on("error", reject)
      .end(body);
  }).then((reply) => {
    const init = { status: reply.statusCode, headers: { "content-type": reply.headers["content-type"] ?? "" } };
    const isEmpty = [204, 205, 304].includes(init.status ?? 0);
    return new Response(isEmpty ? null : (Readable.toWeb(reply) as ReadableStream), init);
  });
}
