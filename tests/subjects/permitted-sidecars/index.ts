// Correct sidecars that use the freedom that the protocol gives. The suite must report nothing about any of them.

import { constants, createGzip } from "node:zlib";
import { unauthorized } from "../../../mock-server/core/access.ts";
import { queryOf } from "../../../mock-server/core/exchange.ts";
import { isRefusal, Refusal } from "../../../mock-server/core/refusal.ts";
import { requestOf } from "../../../mock-server/node/exchange.ts";
import {
  alsoList,
  answerPlainly,
  boundedQueue,
  changeFrame,
  changeReplay,
  changeResult,
  changeWire,
  intercept,
  isEvicted,
} from "../variant/changes.ts";
import type { Changes, VariantOptions } from "../variant/start.ts";
import { every, later, pause } from "../world.ts";

const lineEnds = (end: string) =>
  changeWire(({ write }) => ({ write: (text) => write(String(text).replaceAll("\n", end)) }));

const splitAnywhere = changeWire(({ write }) => ({
  async write(text) {
    const bytes = Buffer.from(String(text));
    // Byte by byte where that is affordable.
    const size = bytes.length < 300 ? 1 : Math.ceil(bytes.length / 7) | 1;
    for (let at = 0; at < bytes.length; at += size) {
      await write(bytes.subarray(at, at + size));
      if (at % 16 === 0) await new Promise(setImmediate);
    }
  },
}));

const http10 = intercept((_, res) => {
  // With no length and no chunks, a body ends when the connection does.
  Object.assign(res, { shouldKeepAlive: false, useChunkedEncodingByDefault: false });
  const { socket } = res;
  const write = socket?.write.bind(socket);
  const downgrade = (data: unknown) => (typeof data === "string" ? data.replace(/^HTTP\/1\.1 /, "HTTP/1.0 ") : data);
  Object.assign(socket ?? {}, { write: (data: string, ...rest: []) => write?.(downgrade(data) as string, ...rest) });
});

const gzipped = intercept((req, res) => {
  if (req.path !== "/events" || req.headers["accept-encoding"] !== "gzip") return;
  const gzip = createGzip({ flush: constants.Z_SYNC_FLUSH }).on("data", res.write.bind(res));
  Object.assign(res.setHeader("content-encoding", "gzip"), { write: (text: string) => gzip.write(text) });
});

const unrelatedEvents: Changes = {
  prepare(parts) {
    let ticks = 0;
    const stop = every(60, () => {
      parts.state.set("approvalMode", `mode ${++ticks}`);
      parts.events.push("state.changed", { revision: ticks, subsystems: ["plan.mode"] });
      const other = { toolCallId: `other-${ticks}`, invokeId: `other-${ticks}`, name: "todo" };
      parts.events.push("tool.invoked", { ...other, ok: true, cancelled: false });
    });
    parts.server.http.on("close", stop);
  },
};

const extraFields: Changes[] = [
  {
    "replies.to": (reply) => (outcome, req) => {
      const usual = reply(outcome, req);
      return { ...usual, body: String(usual.body).replace("{", '{"requestId":1,') };
    },
  },
  ...["GET /health", "GET /state", "GET /state/:sub", "POST /cancel", "POST /tools/:name"].map((route) =>
    changeResult(route, (result) => ({ ...result, extra: [1] })),
  ),
  {
    "events.push": (push) => (name, payload) =>
      push(name, /^(tool|server)/.test(name) ? { ...Object(payload), at: 1 } : payload),
  },
  alsoList({ sourceInfo: null, tags: [] }),
];

const tree = {
  $id: "Tree",
  type: "object",
  properties: { pattern: { $ref: "Tree" }, leaf: { $ref: "#/$defs/a~1b" } },
  $defs: { "a/b": true },
};
const schemasOfEveryDraft = [
  tree,
  { $schema: "http://json-schema.org/draft-04/schema#", type: "number", minimum: 0, exclusiveMinimum: true },
  {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    prefixItems: [{ type: "string", pattern: "^[a-z]+(-[a-z]+)*$" }],
  },
  { type: "object", "x-hint": 1, default: { $ref: "elsewhere", pattern: "(" } },
].map((parameters, index) => alsoList({ name: `draft-${index}`, parameters }));

const countsItsOwnLog: Changes = {
  "invocation.runTool"(run) {
    const reads = new Map<unknown, number>();
    return async (call) => {
      const result = await run(call);
      if (call.tool.name !== "conformance-log") return result;
      const earlier = reads.get(call.args.key) ?? 0;
      reads.set(call.args.key, earlier + 1);
      const { authorized, started, aborted, finished } = Object(result.details);
      return {
        ...result,
        details: {
          authorized: authorized + earlier + 1,
          started: started + earlier + 1,
          aborted,
          finished: finished + earlier,
        },
      };
    };
  },
};

/** As Go's `net/http` does before any handler runs. */
const likeGo = intercept((req, res) => {
  if (/%(?![\da-f]{2})/i.test(req.path)) return answerPlainly(res, 400);
  return req.path.includes("//") && answerPlainly(res, 301, { location: req.path.replace(/\/+/g, "/") });
});

const freesAfter = (ms: number): Changes => ({
  "calls.release": (release) => (call) => void pause(ms).then(() => release(call)),
});

const idsAbove = (base: bigint): Changes[] => [
  changeFrame((frame, { id }) => frame.replace(`id: ${id}\n`, `id: ${base + BigInt(id ?? 0)}\n`)),
  intercept(({ headers }) => {
    const cursor = String(headers["last-event-id"]);
    if (/^\d+$/.test(cursor)) headers["last-event-id"] = String(BigInt(cursor) - base);
    return false;
  }),
];

const fewStreams: Changes = {
  prepare({ server, events, access }) {
    const taken = new Set<{ closed: boolean }>();
    events.published.on(() => {
      for (const res of taken) if (res.closed) taken.delete(res);
    });
    server.app.get("/events", (req, res, next) => {
      if (!access.authenticate(requestOf(req, res))) return next();
      if (taken.size >= 32)
        return void res
          .status(429)
          .set("cache-control", "no-store")
          .json({ ok: false, error: "Full", code: "rate_limited" });
      res.on("finish", () => res.statusCode === 200 || taken.delete(res));
      taken.add(res);
      next();
    });
  },
};

/** Each freedom, by what the sidecar does with it. Those of one group can be used at once. */
export const FREEDOMS: Record<string, VariantOptions>[] = [
  {
    "ends lines with CRLF": { parts: lineEnds("\r\n") },
    "begins the stream with a BOM and a retry": { parts: { "streams.greeting": () => "\uFEFFretry: 1000\n\n" } },
    "adds fields everywhere": { parts: extraFields },
    "allows 4 calls at once, and frees each slot 400 ms after the answer": { parts: freesAfter(400), maxConcurrent: 4 },
    "lists schemas of every draft": { parts: schemasOfEveryDraft },
    "names localhost in its eventsUrl": {
      parts: {
        "discovery.describe": (usual) => (port) => ({
          ...usual(port),
          eventsUrl: usual(port).eventsUrl.replace("127.0.0.1", "localhost"),
        }),
      },
    },
    "coerces scalars": {
      parts: {
        "tools.validateArgs": (validate) => (tool, args) =>
          validate(
            tool,
            typeof Object(args).text === "number" ? { ...Object(args), text: String(Object(args).text) } : args,
          ),
      },
    },
  },
  {
    "ends lines with CR": { parts: lineEnds("\r") },
    "puts no space after the colon, the id last, and comments inside events": {
      parts: {
        "streams.encode":
          () =>
          ({ id, name, data }) =>
            `event:${name}\n:inside\ndata:${data}\nother: field\n${id === undefined ? "" : `id:${id}\n`}\n`,
      },
    },
    "speaks HTTP/1.0": { parts: http10 },
    "allows 64 calls at once": { maxConcurrent: 64 },
    "frees a slot and an id 400 ms after the answer": { parts: freesAfter(400), maxConcurrent: 64 },
    "has a null sessionId in its state, and a subsystem that never holds still": {
      parts: [
        changeResult("GET /state", (state) => ({ ...state, sessionId: null })),
        {
          state: (state) => ({
            get: (key) =>
              key === "teammates" && Array.isArray(state.get(key)) && String(state.get(key)) === ""
                ? [{ idleMs: performance.now() }]
                : state.get(key),
          }),
        },
      ],
    },
  },
  {
    "spreads data over several lines": {
      parts: changeFrame((frame, { data }) =>
        frame.replace(data, () => JSON.stringify(JSON.parse(data), null, 1).replaceAll("\n", "\ndata: ")),
      ),
    },
    "compresses the stream and flushes it": { parts: gzipped },
    "answers a wrong method with 405, and OPTIONS with nothing": {
      parts: [
        intercept((req, res) => req.method === "OPTIONS" && !!res.writeHead(204).end()),
        {
          "router.notFound": (notFound) => (req) =>
            /^\/(health|tools|state|events|cancel)$/.test(req.path)
              ? Promise.reject(new Refusal("method_not_allowed", "No", 405))
              : notFound(req),
        },
      ],
    },
    "retains far more than 256 events": {
      parts: { "events.retention": () => ({ events: 3000, bytes: 4 * 1024 * 1024 }) },
    },
    "starts its ids high and steps by 7": {
      parts: { "events.nextId": (next) => () => 1_700_000_000_000 + 7 * next() },
    },
    "prefers the query's token to the header's": {
      parts: { "access.credential": (usual) => (req) => queryOf(req).get("session") ?? usual(req) },
    },
  },
  {
    "splits bytes anywhere": { parts: splitAnywhere },
    "closes connections without saying so": {
      parts: intercept((req, res) => void res.on("finish", () => req.socket.end())),
    },
    "starts its ids below zero": { parts: { "events.nextId": (next) => () => next() - 40 } },
    "answers paths that it cannot parse in plain text, and redirects doubled slashes": { parts: likeGo },
    "answers / and a trailing slash with a page": {
      parts: intercept((req, res) => req.path.endsWith("/") && req.method === "GET" && answerPlainly(res, 200)),
    },
    "repeats a wrong token in its refusal": {
      parts: {
        "replies.to":
          (reply, { access }) =>
          (outcome, req) =>
            reply(
              outcome instanceof Refusal && outcome.message.includes("token is")
                ? new Refusal("unauthorized", `Not ${access.credential(req)}`)
                : outcome,
              req,
            ),
      },
    },
  },
  {
    "answers after 60 ms": {
      parts: { prepare: ({ server }) => server.app.use((_req, _res, next) => void later(60, next)) },
    },
    "sends unrelated events": { parts: unrelatedEvents },
    "replays nothing after an evicted id": {
      parts: changeReplay((replay, cursor, all) => (isEvicted(cursor, all) && all.length > 255 ? [] : replay)),
    },
    "counts calls of conformance-log in its own log": { parts: countsItsOwnLog },
  },
  {
    "answers 404 and 400 before 403": {
      parts: {
        "router.notFound": () => () => Promise.reject(new Refusal("not_found", "No such route")),
        "access.accept": (_, parts) => async (req) => {
          if (req.path.startsWith("/tools/") && !parts.tools.find(String(req.param)))
            throw new Refusal("not_invocable", "No such tool");
          if (req.method === "POST") req.body = await parts.bodies.read(req);
          if (!parts.access.authenticate(req)) throw unauthorized();
        },
      },
    },
    "frees a slot and announces a call just after answering it": {
      parts: {
        "calls.release": (release) => (call) => void setImmediate(release, call),
        "invocation.announceEnd": (announce) => (call) => void pause(3).then(() => announce(call)),
      },
    },
    "has ids above 2^53": { parts: idsAbove(2n ** 62n) },
    "retains every event": {
      parts: { "events.retention": () => ({ events: Number.POSITIVE_INFINITY, bytes: Number.POSITIVE_INFINITY }) },
    },
    "replays nothing after an unreadable or a future id": {
      parts: {
        "events.cursor": (read) => (req) =>
          read(req) ?? (req.headers["last-event-id"] === undefined ? undefined : Number.POSITIVE_INFINITY),
      },
    },
  },
  {
    "puts off every message, good or bad, while a reply is being written": {
      parts: {
        "access.accept":
          (accept, { conversation }) =>
          async (req) => {
            const refusal = await Promise.resolve(req)
              .then(accept)
              .catch((error) => error);
            const isBusy = (conversation.after().at(-1)?.name ?? "result") !== "result";
            if (req.path === "/conversation/messages" && isBusy && !isRefusal(refusal, "unauthorized"))
              throw new Refusal("rate_limited", "Busy");
            if (refusal) throw refusal;
          },
      },
    },
    "frees a slot and an id 20 ms after the answer": { parts: freesAfter(20) },
    "drops a client that is 64 events behind": {
      parts: boundedQueue("/events", 64, (stream) => stream.end("abruptly")),
    },
    "allows 32 streams, and notices a closed one only at its next event": { parts: fewStreams },
  },
];

/** One sidecar that uses all of these freedoms. */
export function using(freedoms: readonly VariantOptions[]): VariantOptions {
  return Object.assign({}, ...freedoms, { parts: freedoms.flatMap(({ parts = [] }) => parts) });
}
