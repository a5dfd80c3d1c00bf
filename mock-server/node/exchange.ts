// Node's request and response, as the core takes them.
import type { ServerResponse } from "node:http";
import { finished } from "node:stream";
import type { Request as ExpressRequest } from "express";
import { realTimer } from "../core/async.ts";
import type { Request, Wire } from "../core/exchange.ts";

/** Runs when all the requests that have come in this turn are read. */
const afterReads = realTimer("setImmediate");

export function requestOf(req: ExpressRequest, res: ServerResponse): Request {
  const { method, url, path, headers } = req;
  return {
    method,
    url,
    path,
    headers,
    raw: req,
    preflight: method === "OPTIONS" && res.hasHeader("access-control-allow-methods"),
    onClose: (listener) => (res.closed ? listener() : res.on("close", listener)),
    read: (limit) =>
      new Promise((resolve, reject) => {
        const chunks: Buffer[] = [];
        let size = 0;
        req.on("data", (chunk: Buffer) => {
          if (size <= limit) chunks.push(chunk);
          size += chunk.length;
          if (size > limit) resolve(chunks);
        });
        finished(req, (error) => (error ? reject(error) : resolve(chunks)));
      }),
  };
}

export function wireOf(res: ServerResponse): Wire {
  return {
    send({ status, headers, body }) {
      if (res.headersSent) return void res.destroy();
      res.writeHead(status, { "content-length": Buffer.byteLength(body), ...headers });
      // Answers that leave together wake their client once. That of a POST stays ahead of the events that it caused.
      if (res.req.method === "GET") return void afterReads(() => res.end(body));
      if (res.req.complete) return void res.end(body);
      // Closing a socket with bytes unread resets it, and the client loses the reply. So the reply ends with the upload.
      res.write(body);
      finished(res.req.resume(), () => res.end());
    },
    open: (status, headers) => res.writeHead(status, headers).flushHeaders(),
    write(piece) {
      res.write(piece);
      return res.writableNeedDrain ? new Promise((resolve) => res.once("drain", resolve)) : undefined;
    },
    end(how) {
      if (how === "reset") res.socket?.resetAndDestroy();
      else if (how === "abruptly") res.socket?.destroySoon();
      else res.end();
    },
  };
}
