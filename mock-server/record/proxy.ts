// Hands every request to the sidecar and its reply back, byte for byte, and shows the calls to the recorder.
import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape as decodePath } from "node:querystring";
import { buffer } from "node:stream/consumers";
import { MAX_BODY_BYTES } from "../../specs/protocol/constants.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { forward, refuse } from "../node/proxy.ts";
import type { Answer, Recorder } from "./recorder.ts";

function objectIn(bytes: Buffer): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(bytes) || "{}");
    return isObject(value) ? value : undefined;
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

function answerOf(status: number, bytes: Buffer): Answer | undefined {
  const envelope = objectIn(bytes);
  return envelope?.ok === status < 300 ? { status, envelope } : undefined;
}

export async function relay(
  origin: string,
  recorder: Recorder,
  req: IncomingMessage,
  res: ServerResponse,
): Promise<void> {
  const [path = ""] = (req.url ?? "").split("?");
  const tool = req.method === "POST" ? /^\/tools\/([^/]+)$/.exec(path)?.[1] : undefined;
  let ended: ((answer?: Answer) => Promise<void>) | undefined;
  let isOver = false;
  const end = (answer?: Answer) => {
    const told = isOver ? undefined : ended?.(answer);
    isOver = true;
    return told;
  };
  // A sidecar may refuse a request before its body has come.
  if (tool) onBody(req, (body) => (ended = isOver ? undefined : recorder.onCall(decodePath(tool), body)));

  try {
    await forward(req, res, { origin }, async (reply) => {
      if (tool) {
        const bytes = await buffer(reply);
        await end(answerOf(reply.statusCode ?? 502, bytes));
        return bytes;
      }
      if (reply.statusCode === 200 && path === "/tools") void recorder.readTools().catch(() => {});
      if (reply.statusCode === 200 && path.startsWith("/state")) void recorder.readState();
    });
  } catch {
    void end();
    refuse(res, 502, "internal", "The sidecar behind the recorder did not answer");
  }
}
