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
export function defaultFetch(): typeof globalThis.fetch {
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
