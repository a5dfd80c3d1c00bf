// How a request of a Playwright test, which has come to the dev server, finds its way to that test's mock.
import type { IncomingMessage } from "node:http";

/** Any header that CORS does not safelist would make each request to another origin ask for leave first. */
export const MARK_HEADER = "content-language";
/** For a shared worker, which gets no header. */
export const MARK_COOKIE = "ucl-test";

const MARK = /\bx-ucl-(\d{1,5})-[\da-f]{8}\b/;

/** A language tag for private use. It holds no token, since every site that the test visits gets to see it. */
export const newMark = (port: number) => `x-ucl-${port}-${crypto.randomUUID().slice(0, 8)}`;

/** Where the test that sent this request has its mock. The mark is in the path, so no other server can be reached. */
export function markedAddress({ headers }: IncomingMessage): { origin: string; prefix: string } | undefined {
  const [mark, port] = MARK.exec(`${headers[MARK_HEADER]} ${headers.cookie}`) ?? [];
  return mark && Number(port) < 2 ** 16 ? { origin: `http://127.0.0.1:${port}`, prefix: `/${mark}` } : undefined;
}
