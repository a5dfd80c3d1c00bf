// Hands every request to the sidecar and its reply back, byte for byte, and shows the calls to the recorder.
import { unescape as decodePath } from "node:querystring";
import { buffer } from "node:stream/consumers";
import type { Request, Response } from "express";
import { createBodies, textOf } from "../core/bodies.ts";
import { requestOf } from "../node/exchange.ts";
import { forward, refuse } from "../node/proxy.ts";
import type { Answer, Recorder } from "./recorder.ts";

const bodies = createBodies();

/** It takes text that is not UTF-8, as pi does. */
const objectIn = async (chunks: Uint8Array[]) => bodies.parse(textOf(chunks));

async function answerOf(status: number, bytes: Buffer): Promise<Answer | undefined> {
  const envelope = await objectIn([bytes]).catch(() => undefined);
  return envelope?.ok === status < 300 ? { status, envelope } : undefined;
}

export async function relay(origin: string, recorder: Recorder, req: Request, res: Response): Promise<void> {
  const { method, path } = req;
  const tool = method === "POST" ? /^\/tools\/([^/]+)$/.exec(path)?.[1] : undefined;
  let ended: ((answer?: Answer) => Promise<void>) | undefined;
  let isOver = false;
  const end = (answer?: Answer) => {
    const told = isOver ? undefined : ended?.(answer);
    isOver = true;
    return told;
  };
  async function begin(name: string): Promise<void> {
    const body = await objectIn(await bodies.collect(requestOf(req, res)));
    // A sidecar may refuse a request before its body has come.
    if (!isOver) ended = recorder.onCall(name, body);
  }
  // A body that no sidecar takes makes no call.
  if (tool) begin(decodePath(tool)).catch(() => {});

  try {
    await forward(req, res, { origin }, async (reply) => {
      if (tool) {
        const bytes = await buffer(reply);
        await end(await answerOf(reply.statusCode ?? 502, bytes));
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
