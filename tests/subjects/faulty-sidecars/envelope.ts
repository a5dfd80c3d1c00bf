import { changeReply } from "../variant/changes.ts";
import { defect } from "./defect.ts";

const bodyWith =
  (from: string, to: string) =>
  ({ body }: { body: string | Uint8Array }) => ({ body: String(body).replace(from, to) });

export default [
  defect(
    "envelope.content-type",
    "sends its 404 as text/plain",
    changeReply("not_found", ({ headers }) => ({ headers: { ...headers, "content-type": "text/plain" } })),
  ),
  defect(
    "envelope.content-type",
    "sends successes with no type",
    changeReply("ok", () => ({ headers: { "cache-control": "no-store" } })),
  ),
  defect(
    "envelope.utf8",
    "writes refusals in Latin-1",
    changeReply("unauthorized", ({ body }) => ({ body: Buffer.from(String(body).replace("The", "Dé"), "latin1") })),
  ),
  defect("envelope.json", "has NaN in its health", changeReply("ok", bodyWith('"healthy"', '"load":NaN,"healthy"'))),
  defect(
    "envelope.json",
    "puts a byte order mark before its errors",
    changeReply("invalid_body", bodyWith("{", "\uFEFF{")),
  ),
  defect(
    "envelope.json",
    "answers an unknown route with HTML",
    changeReply("not_found", () => ({ body: "<h1>Not found</h1>" })),
  ),
  defect(
    "envelope.shape",
    "gives an object as the error",
    changeReply("unknown_subsystem", () => ({ body: '{"ok":false,"error":{},"code":"unknown_subsystem"}' })),
  ),
  defect(
    "envelope.shape",
    "sends a failure with status 200",
    changeReply("not_invocable", () => ({ status: 200 })),
  ),
  defect("envelope.shape", "calls the result data", changeReply("ok", bodyWith('"result"', '"data"'))),
  defect(
    "envelope.error-codes",
    "refuses with 401",
    changeReply("unauthorized", () => ({ status: 401 })),
  ),
  defect(
    "envelope.json",
    "escapes only quotes, backslashes and line breaks in an error message",
    changeReply("not_found", (_, { body }) => ({
      body: `{"ok":false,"code":"not_found","error":"No ${String(body?.invokeId).replace(/["\\\n]/g, "_")}"}`,
    })),
  ),
  defect(
    "envelope.utf8",
    "cuts an error message inside a character",
    changeReply("not_found", (_, { body }) => {
      const quoted = Buffer.from(String(body?.invokeId).replace(/[^\w你🙂]/gu, ""));
      const cut = quoted.subarray(0, quoted.length > 1000 ? quoted.lastIndexOf("你") + 1 : undefined);
      return { body: Buffer.concat([Buffer.from('{"ok":false,"code":"not_found","error":"'), cut, Buffer.from('"}')]) };
    }),
  ),
];
