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
  defect(
    "body.malformed",
    "takes a malformed body for an empty one",
    'with the body {"invokeId": answered 400 bad_request',
    {
      "bodies.parse": (parse) => (text) => parse(text.endsWith(":") ? "" : text),
    },
  ),
  defect("body.malformed", "ignores what follows the JSON", "and more answered 404 not_found", {
    "bodies.parse": (parse) => (text) => parse(text.replace(/\}[^}]*$/, "}")),
  }),
  defect("body.strict-json", "takes NaN for a number", '{"a":NaN} answered 400 bad_request', {
    "bodies.parse": (parse) => (text) => parse(text.replace(":NaN", ":0")),
  }),
  defect("body.not-object", "takes an array for an object", "with the body [] answered 400 bad_request", {
    "bodies.parse": (parse) => (text) => parse(text === "[]" ? "" : text),
  }),
  defect("body.not-object", "throws on null", "with the body null answered 500 internal", {
    "bodies.parse": (parse) => (text) => (text === "null" ? JSON.parse(text).token : parse(text)),
  }),
  defect("body.empty", "calls an empty body malformed", "with an empty body answered 400 invalid_body", {
    "bodies.parse": (parse) => (text) => parse(text || " "),
  }),
  defect("body.large", "refuses a body of exactly 2 MiB", "with a body of 2097152 bytes answered 413 body_too_large", {
    "bodies.maxBytes": (limit) => limit - 1,
  }),
  defect(
    "body.chunked",
    "reads only as much as Content-Length says",
    "with a body in chunks answered 400 bad_request",
    {
      "bodies.read": (body) => async (req) => (req.headers["content-length"] ? body(req) : {}),
    },
  ),
  defect("body.chunked", "waits for a Content-Length", "with a body in chunks got no reply", {
    "bodies.read": (body) => (req) => (req.headers["content-length"] ? body(req) : never()),
  }),
  defect(
    "body.split-character",
    "refuses a piece that is not UTF-8 by itself",
    "with a body split inside characters answered 400 invalid_body",
    {
      "bodies.decode": (decode) => (chunks) => chunks.map((chunk) => decode([chunk])).join(""),
    },
  ),
  defect(
    "body.reaches-tool",
    "cuts a result's content at 1 MiB",
    "the content of the echo of a 2 MiB body",
    changeResult("POST /tools/:name", (result) => ({
      ...result,
      content: [{ type: "text", text: String(Object(result.details).text).slice(0, 2 ** 20) }],
    })),
  ),
  defect("body.reaches-tool", "decodes each piece by itself", "the echo of a split body", {
    "bodies.decode": () => (chunks) => chunks.map((chunk) => Buffer.from(chunk)).join(""),
  }),
  defect("body.oversize", "takes one byte more than 2 MiB", "with a body of 2097153 bytes answered 404 not_found", {
    "bodies.maxBytes": (limit) => limit + 1,
  }),
  defect(
    "body.oversize",
    "resets the connection on an oversize body",
    "with a body of 2097153 bytes got no whole reply",
    intercept((req) => {
      let size = 0;
      req.on("data", ({ length }) => {
        size += length;
        if (size > MAX_BODY_BYTES) req.socket.resetAndDestroy();
      });
    }),
  ),
  defect("body.any-json", "reads only the first line of a body", "with the JSON on several lines is not understood", {
    "bodies.parse": (parse) => (text) => parse(text.split("\n")[0] ?? ""),
  }),
  defect("body.any-json", "knows no escapes in keys", "with \\u escapes for every character is not understood", {
    "bodies.parse": (parse) => (text) => parse(text.replace(/"(\\u\w{4})+":/g, '"unknown":')),
  }),
  defect("body.any-json", "wants the brace first", "with white space around and inside the JSON is not understood", {
    "bodies.parse": (parse) => (text) => parse(/^\s/.test(text) ? "not JSON" : text),
  }),
  defect(
    "body.json-type",
    "refuses a charset",
    "with Content-Type: application/json; charset=utf-8 is not understood",
    takesOnly((type) => !type?.includes("charset")),
  ),
  defect(
    "body.any-type",
    "refuses the type that curl -d sends",
    "application/x-www-form-urlencoded answered 400 invalid_body",
    takesOnly((type) => !type?.includes("form")),
  ),
  defect(
    "body.any-type",
    "refuses a body with no type",
    "with no Content-Type answered 400 invalid_body",
    takesOnly((type) => type !== undefined),
  ),
  defect(
    "body.reaches-tool",
    "decodes each half of an escaped surrogate pair by itself",
    "with \\u escapes for all that is not ASCII is not understood",
    {
      "bodies.parse": (parse) => (text) => parse(text.replace(/\\ud[89a-f]\w\w/gi, "\\ufffd")),
    },
  ),
];
