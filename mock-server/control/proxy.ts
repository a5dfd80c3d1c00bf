import { request } from "node:http";
import { pipeline } from "node:stream";
import type { Request, Response } from "express";
import { type MockStatus, SIDECAR_PREFIX } from "../../specs/control.ts";
import type { Context } from "../sidecar.ts";

/** Passes a request on to the sidecar, with its faults intact: a connection that drops there drops here. */
export function forward(control: Context, { port, token }: MockStatus["sidecar"], req: Request, res: Response): void {
  const headers = { ...req.headers, host: `127.0.0.1:${port}` };
  if (control.authenticate(req)) headers.authorization = `Bearer ${token}`;
  const path = req.url.slice(SIDECAR_PREFIX.length);
  const upstream = request({ host: "127.0.0.1", port, method: req.method, path, headers, agent: false }, (reply) => {
    res.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
    pipeline(reply, res, () => {});
  });
  upstream.on("error", () => res.headersSent || res.destroy());
  res.on("close", () => upstream.destroy());
  req.pipe(upstream);
}
