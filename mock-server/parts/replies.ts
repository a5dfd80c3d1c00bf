import { finished } from "node:stream";
import type { Request, Response } from "express";
import { messageOf } from "../../specs/user-error.ts";
import { Refusal } from "../refusal.ts";
import type { Context } from "./index.ts";

export type Outcome = { result: unknown } | Refusal;

export interface Reply {
  status: number;
  /** With names in lower case. `send` adds the length. */
  headers: Record<string, string>;
  body: string | Buffer;
}

export interface ReplyParts {
  /** What to answer when something was thrown. */
  failure(error: unknown, req: Request): Outcome;
  envelope(outcome: Outcome, req: Request): unknown;
  reply(outcome: Outcome, req: Request): Reply;
  send(res: Response, reply: Reply): void;
}

export function answer(context: Context, req: Request, res: Response, outcome: Outcome): void {
  context.send(res, context.reply(outcome, req));
}

export function replyParts(context: Context): ReplyParts {
  return {
    failure(error) {
      if (error instanceof Refusal) return error;
      if (error instanceof URIError) return new Refusal("bad_request", "The path is malformed");
      return new Refusal("internal", messageOf(error));
    },
    envelope: (outcome) =>
      outcome instanceof Refusal
        ? { ok: false, error: outcome.message, code: outcome.code }
        : { ok: true, result: outcome.result ?? null },
    reply: (outcome, req) => ({
      status: outcome instanceof Refusal ? outcome.status : 200,
      headers: { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" },
      body: JSON.stringify(context.envelope(outcome, req)),
    }),
    send(res, { status, headers, body }) {
      if (res.headersSent) return void res.destroy();
      res.writeHead(status, { "content-length": Buffer.byteLength(body), ...headers });
      if (res.req.complete || res.req.method === "GET") return void res.end(body);
      // Closing a socket with bytes unread resets it, and the client loses the reply. So the reply ends with the upload.
      res.write(body);
      finished(res.req.resume(), () => res.end());
    },
  };
}
