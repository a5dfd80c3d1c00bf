// Correct sidecars that use the freedom that the protocol gives. The suite must report nothing about any of them.
import { constants, createGzip } from "node:zlib";
import { queryOf, unauthorized } from "../../../mock-server/parts/access.ts";
import { type PartOverrides, Refusal, type SidecarOptions } from "../../../mock-server/sidecar.ts";
import { changeFrame, changeResult, intercept, pause } from "../faulty-sidecars/fault.ts";
import { alsoList } from "../faulty-sidecars/reading.ts";
import { changeReplay, isEvicted } from "../faulty-sidecars/replay.ts";

const lineEnds = (end: string): PartOverrides => ({
  transmit: (transmit) => (res, text) => transmit(res, text.replaceAll("\n", end)),
});

const splitAnywhere: PartOverrides = {
  transmit: () => async (res, text) => {
    const bytes = Buffer.from(text);
    // Byte by byte where that is affordable.
    const size = bytes.length < 300 ? 1 : Math.ceil(bytes.length / 7) | 1;
    for (let at = 0; at < bytes.length; at += size) {
      res.write(bytes.subarray(at, at + size));
      if (at % 16 === 0) await new Promise(setImmediate);
    }
  },
};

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

const unrelatedEvents: PartOverrides = {
  prepare: (_, context) => () => {
    let ticks = 0;
    const timer = setInterval(() => {
      context.state.set("approvalMode", `mode ${++ticks}`);
      context.pushEvent("state.changed", { revision: ticks, subsystems: ["plan.mode"] });
      const other = { toolCallId: `other-${ticks}`, invokeId: `other-${ticks}`, name: "todo" };
      context.pushEvent("tool.invoked", { ...other, ok: true, cancelled: false });
    }, 60).unref();
    context.server.on("close", () => clearInterval(timer));
  },
};

const extraFields: PartOverrides[] = [
  { envelope: (envelope) => (outcome, req) => ({ requestId: 1, ...Object(envelope(outcome, req)) }) },
  ...["GET /health", "GET /state", "GET /state/:sub", "POST /cancel", "POST /tools/:name"].map((route) =>
    changeResult(route, (result) => ({ ...result, extra: [1] })),
  ),
  {
    pushEvent: (push) => (name, payload) =>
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

const countsItsOwnLog: PartOverrides = {
  runTool(run) {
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

/** By what each does. */
export const PERMITTED: Record<string, SidecarOptions> = {
  "ends lines with CRLF": { parts: lineEnds("\r\n") },
  "ends lines with CR": { parts: lineEnds("\r") },
  "begins the stream with a BOM and a retry": { parts: { greeting: () => "\uFEFFretry: 1000\n\n" } },
  "puts no space after the colon, the id last, and comments inside events": {
    parts: {
      encode:
        () =>
        ({ id, name, data }) =>
          `event:${name}\n:inside\ndata:${data}\nother: field\n${id === undefined ? "" : `id:${id}\n`}\n`,
    },
  },
  "spreads data over several lines": {
    parts: changeFrame((frame, { data }) =>
      frame.replace(data, () => JSON.stringify(JSON.parse(data), null, 1).replaceAll("\n", "\ndata: ")),
    ),
  },
  "splits bytes anywhere": { parts: splitAnywhere },
  "compresses the stream and flushes it": { parts: gzipped },
  "speaks HTTP/1.0": { parts: http10 },
  "closes connections without saying so": {
    parts: intercept((req, res) => void res.on("finish", () => req.socket.end())),
  },
  "answers a wrong method with 405, and OPTIONS with nothing": {
    parts: [
      intercept((req, res) => req.method === "OPTIONS" && !!res.writeHead(204).end()),
      {
        notFound: (notFound) => async (req) =>
          /^\/(health|tools|state|events|cancel)$/.test(req.path)
            ? new Refusal("method_not_allowed", "No", 405)
            : notFound(req),
      },
    ],
  },
  "allows 4 calls at once": { maxConcurrent: 4 },
  "allows 64 calls at once": { maxConcurrent: 64 },
  "answers after 60 ms": { parts: { front: () => (_req, _res, next) => void setTimeout(next, 60) } },
  "adds fields everywhere": { parts: extraFields },
  "sends unrelated events": { parts: unrelatedEvents },
  "starts its ids high and steps by 7": { parts: { nextEventId: (next) => () => 1_700_000_000_000 + 7 * next() } },
  "starts its ids below zero": { parts: { nextEventId: (next) => () => next() - 40 } },
  "retains far more than 256 events": { parts: { retention: () => ({ events: 3000, bytes: 4 * 1024 * 1024 }) } },
  "replays nothing after an evicted id": {
    parts: changeReplay((replay, cursor, all) => (isEvicted(cursor, all) && all.length > 255 ? [] : replay)),
  },
  "prefers the query's token to the header's": {
    parts: { credential: (usual) => (req, body) => queryOf(req).get("session") ?? usual(req, body) },
  },
  "answers 404 and 400 before 403": {
    parts: {
      notFound: () => async () => new Refusal("not_found", "No such route"),
      accept: (_, context) => async (req) => {
        if (req.params.name && !context.catalogue.find(String(req.params.name)))
          throw new Refusal("not_invocable", "No such tool");
        const body = req.method === "POST" ? await context.body(req) : {};
        if (!context.authenticate(req, body)) throw unauthorized();
        return body;
      },
    },
  },
  "repeats a wrong token in its refusal": {
    parts: {
      failure: (failure, context) => (error, req) =>
        String(error).includes("token is")
          ? new Refusal("unauthorized", `Not ${context.credential(req)}`)
          : failure(error, req),
    },
  },
  "coerces scalars": {
    parts: {
      validateArgs: (validate) => (tool, args) =>
        validate(
          tool,
          typeof Object(args).text === "number" ? { ...Object(args), text: String(Object(args).text) } : args,
        ),
    },
  },
  "has a null sessionId in its state, and a subsystem that never holds still": {
    parts: [
      changeResult("GET /state", (state) => ({ ...state, sessionId: null })),
      {
        state: (state) => ({
          ...state,
          get: (key) =>
            key === "teammates" && Array.isArray(state.get(key)) && String(state.get(key)) === ""
              ? [{ idleMs: performance.now() }]
              : state.get(key),
        }),
      },
    ],
  },
  "frees a slot and announces a call just after answering it": {
    parts: {
      calls: (calls) => ({ ...calls, release: (call, ending) => void setImmediate(calls.release, call, ending) }),
      announce: (announce) => ({
        ...announce,
        invoked: (call, ending) => void pause(3).then(() => announce.invoked(call, ending)),
      }),
    },
  },
  "names localhost in its eventsUrl": {
    parts: {
      discoveryFile: (usual) => () => ({ ...usual(), eventsUrl: usual().eventsUrl.replace("127.0.0.1", "localhost") }),
    },
  },
  "lists schemas of every draft": { parts: schemasOfEveryDraft },
  "counts calls of conformance-log in its own log": { parts: countsItsOwnLog },
};
