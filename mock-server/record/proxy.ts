// Hands every request to the sidecar and its reply back, byte for byte, and shows the calls to the recorder.
import { type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from "node:http";
import { unescape as decodePath } from "node:querystring";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { MAX_BODY_BYTES } from "../../specs/protocol/constants.ts";
import type { Envelope } from "../../specs/protocol/wire.ts";
import { isObject, type JsonObject } from "../json.ts";
import type { Recorder } from "./recorder.ts";
import { type Answer, pruned } from "./tape.ts";

/** These describe one connection, not the message. Without `accept-encoding`, replies come readable. */
const NOT_FORWARDED = ["connection", "keep-alive", "upgrade", "te", "expect", "host", "accept-encoding"];

function without(headers: IncomingHttpHeaders, names: string[]): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));
}

function objectIn(bytes: Buffer): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(bytes) || "{}");
    return isObject(value) ? pruned(value) : undefined;
  } catch {
    return undefined;
  }
}

/** Calls back with a copy of the body, unless it is no JSON object or more than a sidecar takes. */
function onBody(req: IncomingMessage, use: (body: JsonObject) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  req.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  });
  req.on("end", () => {
    const body = size <= MAX_BODY_BYTES && objectIn(Buffer.concat(chunks));
    if (body) use(body);
  });
}

function send(origin: string, req: IncomingMessage, res: ServerResponse): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const options = { method: req.method, path: req.url, headers: without(req.headers, NOT_FORWARDED), agent: false };
    const upstream = request(origin, options, resolve).on("error", reject);
    res.on("close", () => upstream.destroy());
    req.pipe(upstream);
  });
}

function answerOf(status: number, bytes: Buffer): Answer | undefined {
  const envelope = objectIn(bytes);
  return envelope?.ok === status < 300 ? { status, envelope: envelope as Envelope } : undefined;
}

function badGateway(res: ServerResponse): void {
  if (res.headersSent) return void res.destroy();
  res.writeHead(502, { "content-type": "application/json", "cache-control": "no-store" });
  res.end(JSON.stringify({ ok: false, error: "The sidecar behind the recorder did not answer", code: "internal" }));
}

export async function forward(
  origin: string,
  recorder: Recorder,
  req: IncomingMessage,
  res: ServerResponse,
): Promise<void> {
  const [path = ""] = (req.url ?? "").split("?");
  const tool = req.method === "POST" ? /^\/tools\/([^/]+)$/.exec(path)?.[1] : undefined;
  let ended: ((answer?: Answer) => Promise<void>) | undefined;
  if (tool) onBody(req, (body) => (ended = recorder.onCall(decodePath(tool), body)));

  try {
    const reply = await send(origin, req, res);
    const status = reply.statusCode ?? 502;
    const headers = without(reply.headers, [...NOT_FORWARDED, "transfer-encoding"]);
    if (tool) {
      const bytes = await buffer(reply);
      await ended?.(answerOf(status, bytes));
      return void res.writeHead(status, headers).end(bytes);
    }
    if (status === 200 && path === "/tools") void recorder.readTools().catch(() => {});
    if (status === 200 && path.startsWith("/state")) void recorder.readState();
    res.writeHead(status, headers).flushHeaders();
    await pipeline(reply, res);
  } catch {
    void ended?.();
    badGateway(res);
  }
}
