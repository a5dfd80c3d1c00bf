import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { Refusal } from "../core/refusal.ts";
import { packageFile } from "./package-file.ts";

const POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline'",
  "style-src 'unsafe-inline'",
  "img-src data:",
  "font-src data:",
  "connect-src 'self' http://127.0.0.1:*",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** The page holds no secret, so it needs no token: it can then say itself that the token is wrong. */
export async function servePage(res: ServerResponse): Promise<void> {
  const page = await readFile(packageFile("dist/mock-server/inspector/index.html")).catch(() => {
    throw new Refusal("not_found", "The inspector page has not been built: run `npm run build`");
  });
  res.writeHead(200, {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": POLICY,
    "cache-control": "no-store",
    // The page's address holds the token.
    "referrer-policy": "no-referrer",
  });
  res.end(page);
}
