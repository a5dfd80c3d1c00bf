// Sidecars that try the harness itself. Each must end in a finding, or name the limit that it passed, in time and in little memory.
import type { Response } from "express";
import { isLoopback } from "../../../mock-server/core/access.ts";
import { requestOf } from "../../../mock-server/node/exchange.ts";
import { alsoList, intercept } from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";

export interface Hostile {
  does: string;
  parts: Changes;
  /** The check that reports it, and what that says. */
  finding: [id: string, message: RegExp];
  /** It breaks no requirement, and only passes a limit of ours. That check is then not run. */
  lawful?: true;
}

const JSON_HEAD = { "content-type": "application/json", "cache-control": "no-store" };
const STREAM_HEAD = { "content-type": "text/event-stream" };

/** Takes over one path for requests that the sidecar would let in. */
const on = (path: string, answer: (res: Response) => unknown) =>
  intercept((req, res, parts) => {
    if (req.method !== "GET" || req.path !== path || !parts.access.authenticate(requestOf(req, res))) return false;
    if (!isLoopback(req.headers.host ?? "")) return false;
    answer(res);
    return true;
  });

/** Writes as fast as the client reads, for as long as it stays. */
function pour(res: Response, next: () => string): void {
  const write = () => {
    while (!res.destroyed && res.write(next()));
  };
  res.on("drain", () => setImmediate(write));
  write();
}

/** One write is past the limit, so a pause of this process cannot make the stream look quiet before then. */
function floodOfEvents(res: Response): void {
  let id = 0;
  const events = () => Array.from({ length: 60_000 }, () => `id:${++id}\nevent:n\ndata:0\n\n`).join("");
  pour(res.writeHead(200, STREAM_HEAD), events);
}

function drip(res: Response): void {
  const timer = setInterval(() => res.write(" "), 50);
  res.writeHead(200, JSON_HEAD).on("close", () => clearInterval(timer));
}

const nested = `${"[".repeat(10_000)}${"]".repeat(10_000)}`;

export const HOSTILE: Hostile[] = [
  {
    does: "sends an endless body",
    parts: on("/state", (res) => pour(res.writeHead(200, JSON_HEAD), () => " ".repeat(65_536))),
    finding: ["state.shape", /went on past 256 MiB|did not end/],
  },
  {
    does: "sends an endless event",
    parts: on("/events", (res) => pour(res.writeHead(200, STREAM_HEAD), () => `data: ${"x".repeat(65_536)}\n`)),
    finding: ["events.stays-open", /had not ended after 256 MiB|did not end/],
  },
  {
    does: "sends an endless line",
    parts: on("/events", (res) => pour(res.writeHead(200, STREAM_HEAD), () => `data: ${"x".repeat(65_536)}`)),
    finding: ["events.stays-open", /had not ended after 256 MiB|did not end/],
  },
  {
    does: "floods the stream",
    parts: on("/events", floodOfEvents),
    finding: ["events.stays-open", /more than 50000 events/],
    lawful: true,
  },
  { does: "drips a reply", parts: on("/state", drip), finding: ["state.shape", /a reply that did not end within/] },
  {
    does: "resets in the middle of a reply",
    parts: on("/state", (res) => res.writeHead(200, JSON_HEAD).write('{"ok":', () => res.socket?.resetAndDestroy())),
    finding: ["state.shape", /got no whole reply/],
  },
  {
    does: "redirects",
    parts: on("/state", (res) => res.writeHead(307, { location: "/redirected" }).end()),
    finding: ["state.shape", /answered 307/],
  },
  {
    does: "nests its state 10,000 deep",
    parts: on("/state", (res) => res.writeHead(200, JSON_HEAD).end(`{"ok":true,"result":{"todos":${nested}}}`)),
    finding: ["envelope.json", /nested more than 500 levels/],
  },
  {
    does: "nests an event 10,000 deep",
    parts: { "streams.greeting": () => `id: 0\nevent: deep\ndata: ${nested}\n\n` },
    finding: ["events.format", /nested more than 500 levels/],
  },
  {
    does: "packs millions of values into a reply",
    parts: on("/state", (res) =>
      res.writeHead(200, JSON_HEAD).end(`{"ok":true,"result":[${"{},".repeat(5_000_000)}{}]}`),
    ),
    finding: ["state.shape", /more than 500000 values/],
    lawful: true,
  },
  {
    does: "has a tool schema with a remote $ref",
    parts: alsoList({ parameters: { $ref: "http://127.0.0.1:1/schema.json" } }),
    finding: ["tools.parameters-usable", /points to nothing inside it/],
  },
  {
    does: "has a tool schema with a pattern that backtracks",
    parts: alsoList({ parameters: { type: "string", pattern: "^(\\w+\\s?)*$" } }),
    finding: ["tools.parameters-usable", /backtracks/],
  },
];
