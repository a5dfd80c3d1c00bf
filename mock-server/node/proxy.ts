import { type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from "node:http";
import { pipeline } from "node:stream";

export interface ProxyTarget {
  origin: string;
  /** With the query. By default the request's own. */
  path?: string;
  /** Sent in place of the request's own `Authorization`. */
  token?: string;
}

/** These describe one connection, not the message. Without `accept-encoding`, replies come readable. */
const NOT_FORWARDED = ["connection", "keep-alive", "upgrade", "te", "expect", "host", "accept-encoding"];

/** Also leaves out the pseudo-headers of HTTP/2, such as `:method`. */
function without(headers: IncomingHttpHeaders, names: string[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name) && !name.startsWith(":")));
}

/**
 * Hands a request to a sidecar and its reply back, byte for byte: a connection that drops on one side drops on the
 * other. `inspect` sees the reply first and, if it reads the body, returns it. If no reply comes, this rejects and
 * leaves `res` to the caller.
 */
export async function forward(
  req: IncomingMessage,
  res: ServerResponse,
  { origin, path = req.url, token }: ProxyTarget,
  inspect?: (reply: IncomingMessage) => Promise<Buffer | undefined>,
): Promise<void> {
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const headers = { ...without(req.headers, NOT_FORWARDED), ...(token && { authorization: `Bearer ${token}` }) };
    const upstream = request(origin, { method: req.method, path, headers, agent: false }, resolve).on("error", reject);
    if (res.closed) upstream.destroy();
    res.on("close", () => upstream.destroy());
    req.pipe(upstream);
  });
  const body = await inspect?.(reply);
  res.writeHead(reply.statusCode ?? 502, without(reply.headers, [...NOT_FORWARDED, "transfer-encoding"]));
  if (body) return void res.end(body);
  res.flushHeaders();
  pipeline(reply, res, () => {});
}

/** Answers with an error envelope, as a sidecar would. */
export function refuse(res: ServerResponse, status: number, code: string, error: string): void {
  if (res.headersSent) return void res.destroy();
  res.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
  res.end(JSON.stringify({ ok: false, error, code }));
}

/**
 * Tells that the sidecar gave no reply. A browser sends a call again when its connection closes without one, so this
 * is a reply. But an EventSource gives up for good on an error status, and comes back after a broken connection.
 */
export function noReply(res: ServerResponse, status: number, code: string, error: string): void {
  const { accept, "cache-control": caching } = res.req.headers;
  if (accept === "text/event-stream" && caching === "no-cache") res.destroy();
  else refuse(res, status, code, error);
}

/** `forward`, for a page that must learn what became of its request. */
export const passOn = (req: IncomingMessage, res: ServerResponse, target: ProxyTarget) =>
  forward(req, res, target).catch(() =>
    noReply(res, 502, "unreachable", "The sidecar closed the connection without a reply"),
  );
