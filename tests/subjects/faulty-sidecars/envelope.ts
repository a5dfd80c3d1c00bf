import { changeReply } from "../variant/changes.ts";
import { defect } from "./defect.ts";

const bodyWith =
  (from: string, to: string) =>
  ({ body }: { body: string | Uint8Array }) => ({ body: String(body).replace(from, to) });

export default [
  defect(
    "envelope.content-type",
    "sends its 404 as text/plain",
    'has the type "text/plain"',
    changeReply("not_found", ({ headers }) => ({ headers: { ...headers, "content-type": "text/plain" } })),
  ),
  defect(
    "envelope.content-type",
    "sends successes with no type",
    "GET /health has no Content-Type",
    changeReply("ok", () => ({ headers: { "cache-control": "no-store" } })),
  ),
  defect(
    "envelope.utf8",
    "writes refusals in Latin-1",
    "with no token is not valid UTF-8",
    changeReply("unauthorized", ({ body }) => ({ body: Buffer.from(String(body).replace("The", "Dé"), "latin1") })),
  ),
  defect(
    "envelope.json",
    "has NaN in its health",
    "is not JSON",
    changeReply("ok", bodyWith('"healthy"', '"load":NaN,"healthy"')),
  ),
  defect(
    "envelope.json",
    "puts a byte order mark before its errors",
    "begins with a byte order mark",
    changeReply("invalid_body", bodyWith("{", "\uFEFF{")),
  ),
  defect(
    "envelope.json",
    "answers an unknown route with HTML",
    "is not JSON",
    changeReply("not_found", () => ({ body: "<h1>Not found</h1>" })),
  ),
  defect(
    "envelope.shape",
    "gives an object as the error",
    "is no envelope: $.error must be string",
    changeReply("unknown_subsystem", () => ({ body: '{"ok":false,"error":{},"code":"unknown_subsystem"}' })),
  ),
  defect(
    "envelope.shape",
    "sends a failure with status 200",
    "has status 200 with ok: false",
    changeReply("not_invocable", () => ({ status: 200 })),
  ),
  defect(
    "envelope.shape",
    "calls the result data",
    "is no envelope: $.result is missing",
    changeReply("ok", bodyWith('"result"', '"data"')),
  ),
  defect(
    "envelope.error-codes",
    "refuses with 401",
    "has status 401 with the code unauthorized, which goes with 403",
    changeReply("unauthorized", () => ({ status: 401 })),
  ),
  defect(
    "envelope.json",
    "escapes only quotes, backslashes and line breaks in an error message",
    "is not JSON",
    changeReply("not_found", (_, { body }) => ({
      body: `{"ok":false,"code":"not_found","error":"No ${String(body?.invokeId).replace(/["\\\n]/g, "_")}"}`,
    })),
  ),
  defect(
    "envelope.utf8",
    "cuts an error message inside a character",
    "POST /cancel is not valid UTF-8",
    changeReply("not_found", (_, { body }) => {
      const quoted = Buffer.from(String(body?.invokeId).replace(/[^\w你🙂]/gu, ""));
      const cut = quoted.subarray(0, quoted.length > 1000 ? quoted.lastIndexOf("你") + 1 : undefined);
      return { body: Buffer.concat([Buffer.from('{"ok":false,"code":"not_found","error":"'), cut, Buffer.from('"}')]) };
    }),
  ),
];
