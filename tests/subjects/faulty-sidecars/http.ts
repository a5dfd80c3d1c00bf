import { isRefusal, Refusal } from "../../../mock-server/sidecar.ts";
import { answerInstead, changeReply, changeResult, crash, fault, intercept, never } from "./fault.ts";

const bodyWith =
  (from: string, to: string) =>
  ({ body }: { body: string | Buffer }) => ({ body: String(body).replace(from, to) });

export const HTTP_FAULTS = [
  fault(
    "envelope.content-type",
    "sends its 404 as text/plain",
    changeReply("not_found", ({ headers }) => ({ headers: { ...headers, "content-type": "text/plain" } })),
  ),
  fault(
    "envelope.content-type",
    "sends successes with no type",
    changeReply("ok", () => ({ headers: { "cache-control": "no-store" } })),
  ),
  fault(
    "envelope.utf8",
    "writes refusals in Latin-1",
    changeReply("unauthorized", ({ body }) => ({ body: Buffer.from(String(body).replace("The", "Dé"), "latin1") })),
  ),
  fault("envelope.json", "has NaN in its health", changeReply("ok", bodyWith('"healthy"', '"load":NaN,"healthy"'))),
  fault(
    "envelope.json",
    "puts a byte order mark before its errors",
    changeReply("invalid_body", bodyWith("{", "\uFEFF{")),
  ),
  fault(
    "envelope.json",
    "answers an unknown route with HTML",
    changeReply("not_found", () => ({ body: "<h1>Not found</h1>" })),
  ),
  fault(
    "envelope.shape",
    "gives an object as the error",
    changeReply("unknown_subsystem", () => ({ body: '{"ok":false,"error":{},"code":"unknown_subsystem"}' })),
  ),
  fault(
    "envelope.shape",
    "sends a failure with status 200",
    changeReply("not_invocable", () => ({ status: 200 })),
  ),
  fault("envelope.shape", "calls the result data", changeReply("ok", bodyWith('"result"', '"data"'))),
  fault(
    "envelope.error-codes",
    "refuses with 401",
    changeReply("unauthorized", () => ({ status: 401 })),
  ),
  fault(
    "http.no-store",
    "lets one kind of error be cached",
    changeReply("unknown_subsystem", () => ({ headers: { "content-type": "application/json" } })),
  ),
  fault("http.stays-up", "goes down after its first answers", {
    prepare: (_, context) => () => {
      let requests = 0;
      context.server.on("request", (_req, res) => ++requests === 4 && res.on("finish", () => crash(context)));
    },
  }),
  fault(
    "http.survives-malformed-path",
    "crashes on broken percent-encoding",
    intercept((req, _, context) => req.url.includes("%E0") && crash(context)),
  ),
  fault(
    "http.survives-malformed-path",
    "crashes on a path of slashes",
    intercept((req, _, context) => req.url === "//" && crash(context)),
  ),
  fault("http.survives-oversize-body", "crashes on an oversize chunked body", {
    failure: (failure, context) => (error, req) => {
      if (isRefusal(error, "body_too_large") && !req.headers["content-length"]) crash(context);
      return failure(error, req);
    },
  }),
  fault(
    "http.survives-dropped-connection",
    "crashes when an upload is cut short",
    intercept((req, _, context) => void req.on("error", () => crash(context))),
  ),
  fault(
    "http.survives-dropped-connection",
    "crashes when a stream's client leaves",
    intercept((req, res, context) => void (req.path === "/events" && res.on("close", () => crash(context)))),
  ),
  fault("http.half-sent-request", "serves one request at a time", {
    front() {
      let queue = Promise.resolve();
      return (_req, res, next) => {
        const closed = new Promise((resolve) => res.on("close", resolve));
        queue = queue.then(async () => {
          next();
          await closed;
        });
      };
    },
  }),
  fault("http.connection-reuse", "reads a refused body as the next request", {
    accept(accept) {
      const spoiled = new WeakSet<object>();
      return (req) => {
        if (spoiled.has(req.socket)) throw new Refusal("bad_request", "Bad request line");
        if (req.method === "POST" && !req.headers.authorization) spoiled.add(req.socket);
        return accept(req);
      };
    },
  }),
  fault(
    "routing.unknown-route",
    "matches routes by their beginning",
    intercept((req) => {
      if (req.url.startsWith("/health")) req.url = "/health";
    }),
  ),
  fault("routing.unknown-route", "gives an unknown POST route another code", {
    notFound: (notFound) => async (req) => (req.method === "POST" ? new Refusal("not_invocable", "No") : notFound(req)),
  }),
  fault("routing.wrong-method", "reads a subsystem on POST", {
    routes: (routes, { state }) => ({
      ...routes,
      "POST /state/:sub": ({ req }) => state.subsystem(String(req.params.sub)),
    }),
  }),
  fault(
    "routing.wrong-method",
    "answers DELETE /health",
    intercept((req) => {
      if (req.method === "DELETE") req.method = "GET";
    }),
  ),
  fault(
    "routing.only-post-calls",
    "calls a tool on PUT",
    intercept((req) => {
      if (req.method === "PUT") req.method = "POST";
    }),
  ),
  fault("routing.malformed-path", "answers a malformed path with 500", answerInstead("bad_request", "internal")),
  fault("body.malformed", "takes a malformed body for an empty one", {
    parseBody: (parse) => (text) => parse(text.endsWith(":") ? "" : text),
  }),
  fault("body.malformed", "ignores what follows the JSON", {
    parseBody: (parse) => (text) => parse(text.replace(/\}[^}]*$/, "}")),
  }),
  fault("body.not-object", "takes an array for an object", {
    parseBody: (parse) => (text) => parse(text === "[]" ? "" : text),
  }),
  fault("body.not-object", "throws on null", {
    parseBody: (parse) => (text) => (text === "null" ? JSON.parse(text).token : parse(text)),
  }),
  fault("body.empty", "calls an empty body malformed", { parseBody: (parse) => (text) => parse(text || " ") }),
  fault("body.large", "refuses a body of exactly 2 MiB", { maxBodyBytes: (limit) => limit - 1 }),
  fault("body.chunked", "reads only as much as Content-Length says", {
    body: (body) => async (req) => (req.headers["content-length"] ? body(req) : {}),
  }),
  fault("body.chunked", "waits for a Content-Length", {
    body: (body) => (req) => (req.headers["content-length"] ? body(req) : never()),
  }),
  fault("body.split-character", "refuses a piece that is not UTF-8 by itself", {
    decodeBody: (decode) => (chunks) => chunks.map((chunk) => decode([chunk])).join(""),
  }),
  fault(
    "body.reaches-tool",
    "cuts a result's content at 1 MiB",
    changeResult("POST /tools/:name", (result) => ({
      ...result,
      content: [{ type: "text", text: String(Object(result.details).text).slice(0, 2 ** 20) }],
    })),
  ),
  fault("body.reaches-tool", "decodes each piece by itself", {
    decodeBody: () => (chunks) => chunks.map(String).join(""),
  }),
  fault("body.oversize", "takes one byte more than 2 MiB", { maxBodyBytes: (limit) => limit + 1 }),
  fault(
    "body.oversize",
    "resets the connection on an oversize body",
    changeReply("body_too_large", (_, req) => {
      req.socket.resetAndDestroy();
      return {};
    }),
  ),
];
