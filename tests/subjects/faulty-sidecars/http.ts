import { isRefusal, Refusal } from "../../../mock-server/core/refusal.ts";
import { answerPlainly, changeReply, crash, intercept } from "../variant/changes.ts";
import { later } from "../world.ts";
import { defect } from "./defect.ts";

export default [
  defect(
    "http.no-store",
    "lets one kind of error be cached",
    "lacks Cache-Control: no-store",
    changeReply("unknown_subsystem", () => ({ headers: { "content-type": "application/json" } })),
  ),
  defect(
    "http.stays-up",
    "goes down after its first answers",
    "sidecar stopped answering during http.stays-up, or just before",
    {
      prepare(parts) {
        let requests = 0;
        parts.server.http.on("request", (_req, res) => ++requests === 4 && res.on("finish", () => crash(parts)));
      },
    },
  ),
  defect(
    "http.survives-malformed-path",
    "crashes on broken percent-encoding",
    "After GET /state/%E0%A4%A",
    intercept((req, _, parts) => req.url.includes("%E0") && crash(parts)),
  ),
  defect(
    "http.survives-malformed-path",
    "crashes on a path of slashes",
    "After GET //",
    intercept((req, _, parts) => req.path === "//" && crash(parts)),
  ),
  defect("http.survives-oversize-body", "crashes on an oversize chunked body", "After a chunked body of 3 MiB", {
    "replies.to": (reply, parts) => (outcome, req) => {
      if (isRefusal(outcome, "body_too_large") && !req.headers["content-length"]) crash(parts);
      return reply(outcome, req);
    },
  }),
  defect(
    "http.survives-dropped-connection",
    "crashes when an upload is cut short",
    "After connections that were closed early",
    intercept((req, _, parts) => void req.on("error", () => crash(parts))),
  ),
  defect(
    "http.survives-dropped-connection",
    "crashes when a stream's client leaves",
    "After connections that were closed early",
    intercept((req, res, parts) => void (req.path === "/events" && res.on("close", () => crash(parts)))),
  ),
  defect("http.half-sent-request", "serves one request at a time", "while other requests are half sent got no reply", {
    prepare({ server }) {
      let queue = Promise.resolve();
      server.app.use((_req, res, next) => {
        const closed = new Promise((resolve) => res.on("close", resolve));
        queue = queue.then(async () => {
          next();
          await closed;
        });
      });
    },
  }),
  defect(
    "http.connection-reuse",
    "reads a refused body as the next request",
    "the status of GET /health on the connection of an earlier POST",
    {
      prepare({ server }) {
        const spoiled = new WeakSet<object>();
        server.app.use((req, _res, next) => {
          if (spoiled.has(req.socket)) throw new Refusal("bad_request", "Bad request line");
          if (req.method === "POST" && !req.headers.authorization) spoiled.add(req.socket);
          next();
        });
      },
    },
  ),
  defect(
    "http.any-headers",
    "finds the length only under the name content-length",
    "with the header names capitalised is not understood",
    intercept((req) => {
      if (req.rawHeaders.includes("Content-Length")) req.headers.authorization = "";
      return false;
    }),
  ),
  defect(
    "http.any-headers",
    "reads 4 kB of headers at most",
    "with a browser's headers and cookies is not understood",
    intercept((req, res) => req.rawHeaders.join().length > 4096 && answerPlainly(res, 431)),
  ),
  defect("http.split-request", "takes the first packet for the whole head", "cut inside its first line, got no reply", {
    prepare: ({ server }) =>
      server.http.on("connection", (socket) =>
        socket.once("data", (first) => first.length < 200 && !first.includes("\r\n\r\n") && socket.destroy()),
      ),
  }),
  defect("http.one-reply", "answers a cancelled call again when its tool ends", "The call got a second reply", {
    prepare({ server, invocation }) {
      const [sockets, { invoke, runTool }] = [new Map<unknown, unknown>(), invocation];
      let newest: unknown;
      server.http.on("request", (req) =>
        req.on("end", () => {
          newest = req.socket;
        }),
      );
      invocation.invoke = (name, body, req) => {
        if (Object(body.args).ignoreAbort) sockets.set(body.invokeId, newest);
        return invoke(name, body, req);
      };
      const body = '{"ok":true,"result":{"toolCallId":"late"}}';
      invocation.runTool = (call) =>
        runTool(call).finally(() => {
          if (call.args.ignoreAbort && call.signal.aborted)
            Object(sockets.get(call.invokeId)).write(
              `HTTP/1.1 200 OK\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
            );
        });
    },
  }),
  defect("http.pipelined", "forgets what arrived with the request before", "in one write got only 200", {
    prepare({ server }) {
      const busy = new WeakSet<object>();
      server.app.use(({ socket }, _res, next) => {
        if (busy.has(socket)) return;
        busy.add(socket);
        setImmediate(() => busy.delete(socket));
        later(5, next);
      });
    },
  }),
  defect("http.stays-up", "goes down on half a surrogate pair", "half a surrogate pair", {
    "bodies.read": (read, parts) => async (req) => {
      const body = await read(req);
      if (JSON.stringify(body.args ?? "").includes("\\ud83d")) crash(parts);
      return body;
    },
  }),
];
