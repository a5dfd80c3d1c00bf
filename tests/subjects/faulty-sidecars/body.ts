import { Refusal } from "../../../mock-server/core/refusal.ts";
import { MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import { changeResult, intercept, never } from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { defect } from "./defect.ts";

const takesOnly = (takes: (type: string | undefined) => boolean): Changes => ({
  "bodies.read": (read) => async (req) => {
    if (takes(req.headers["content-type"]?.toString())) return read(req);
    throw new Refusal("invalid_body", "The body must be application/json");
  },
});

export default [
  defect("body.malformed", "takes a malformed body for an empty one", {
    "bodies.parse": (parse) => (text) => parse(text.endsWith(":") ? "" : text),
  }),
  defect("body.malformed", "ignores what follows the JSON", {
    "bodies.parse": (parse) => (text) => parse(text.replace(/\}[^}]*$/, "}")),
  }),
  defect("body.not-object", "takes an array for an object", {
    "bodies.parse": (parse) => (text) => parse(text === "[]" ? "" : text),
  }),
  defect("body.not-object", "throws on null", {
    "bodies.parse": (parse) => (text) => (text === "null" ? JSON.parse(text).token : parse(text)),
  }),
  defect("body.empty", "calls an empty body malformed", { "bodies.parse": (parse) => (text) => parse(text || " ") }),
  defect("body.large", "refuses a body of exactly 2 MiB", { "bodies.maxBytes": (limit) => limit - 1 }),
  defect("body.chunked", "reads only as much as Content-Length says", {
    "bodies.read": (body) => async (req) => (req.headers["content-length"] ? body(req) : {}),
  }),
  defect("body.chunked", "waits for a Content-Length", {
    "bodies.read": (body) => (req) => (req.headers["content-length"] ? body(req) : never()),
  }),
  defect("body.split-character", "refuses a piece that is not UTF-8 by itself", {
    "bodies.decode": (decode) => (chunks) => chunks.map((chunk) => decode([chunk])).join(""),
  }),
  defect(
    "body.reaches-tool",
    "cuts a result's content at 1 MiB",
    changeResult("POST /tools/:name", (result) => ({
      ...result,
      content: [{ type: "text", text: String(Object(result.details).text).slice(0, 2 ** 20) }],
    })),
  ),
  defect("body.reaches-tool", "decodes each piece by itself", {
    "bodies.decode": () => (chunks) => chunks.map((chunk) => Buffer.from(chunk)).join(""),
  }),
  defect("body.oversize", "takes one byte more than 2 MiB", { "bodies.maxBytes": (limit) => limit + 1 }),
  defect(
    "body.oversize",
    "resets the connection on an oversize body",
    intercept((req) => {
      let size = 0;
      req.on("data", ({ length }) => {
        size += length;
        if (size > MAX_BODY_BYTES) req.socket.resetAndDestroy();
      });
    }),
  ),
  defect("body.any-json", "reads only the first line of a body", {
    "bodies.parse": (parse) => (text) => parse(text.split("\n")[0] ?? ""),
  }),
  defect("body.any-json", "knows no escapes in keys", {
    "bodies.parse": (parse) => (text) => parse(text.replace(/"(\\u\w{4})+":/g, '"unknown":')),
  }),
  defect("body.any-json", "wants the brace first", {
    "bodies.parse": (parse) => (text) => parse(/^\s/.test(text) ? "not JSON" : text),
  }),
  defect(
    "body.json-type",
    "refuses a charset",
    takesOnly((type) => !type?.includes("charset")),
  ),
  defect(
    "body.any-type",
    "refuses the type that curl -d sends",
    takesOnly((type) => !type?.includes("form")),
  ),
  defect(
    "body.any-type",
    "refuses a body with no type",
    takesOnly((type) => type !== undefined),
  ),
  defect("body.reaches-tool", "decodes each half of an escaped surrogate pair by itself", {
    "bodies.parse": (parse) => (text) => parse(text.replace(/\\ud[89a-f]\w\w/gi, "\\ufffd")),
  }),
];
