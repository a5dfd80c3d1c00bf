import { eachInTurn } from "../../../runner/waiting.ts";
import { expectThat } from "../../steps/expect.ts";
import { sendRaw } from "../../steps/raw.ts";
import { CANCEL_NOTHING, EVENTS, HARMLESS_REQUESTS, HEALTH } from "../../steps/routes.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import { variationsOf, withEach } from "../../steps/spellings.ts";
import type { Request } from "../../wire/request.ts";
import type { Check } from "../check.ts";
import { onEveryReply } from "../envelope.ts";

/** Written by hand and sent in these pieces, the request must get the status that it gets plainly. */
async function expectSameStatus(s: Sidecar, request: Request, usual: number, pieces: string[], how = "") {
  const reply = await sendRaw(s, ...pieces);
  const route = `${request.method} ${request.path}`;
  expectThat(reply.status === usual, `${route}${how} got ${reply.status ?? "no reply"}.`, {
    expected: String(usual),
    actual: String(reply.status ?? "no reply"),
    shown: [reply],
    allowedMs: s.timeoutMs,
    scope: route.replace(/\/tools\/.*/, "/tools/:name") + how,
  });
}

const CUTS: Record<string, (whole: string) => number> = {
  "inside its first line": () => 6,
  "inside a header": (whole) => whole.indexOf("\r\n") + 12,
  "inside its blank line": (whole) => whole.indexOf("\r\n\r\n") + 3,
  "before its body": (whole) => whole.indexOf("\r\n\r\n") + 4,
};

export const REQUEST_CHECKS: Check[] = [
  onEveryReply("http.no-store", (reply) =>
    /(^|,)\s*no-store\s*(,|$)/i.test(reply.header("cache-control")) ? undefined : "lacks Cache-Control: no-store",
  ),
  {
    id: "http.any-headers",
    phase: "spelling",
    plain: true,
    async run(s) {
      const usual = await Promise.all(HARMLESS_REQUESTS.map((request) => s.send(request)));
      await withEach(s, variationsOf("http.any-headers"), async (spelled) => {
        for (const {
          request: { request },
          status,
        } of usual)
          await expectSameStatus(spelled, request, status, [spelled.written(request)]);
      });
    },
  },
  {
    id: "http.split-request",
    plain: true,
    run: (s) =>
      eachInTurn([HEALTH, EVENTS, CANCEL_NOTHING], async (request) => {
        const [{ status }, whole] = [await s.send(request), s.written(request)];
        for (const [where, cut] of Object.entries(CUTS)) {
          const pieces = [whole.slice(0, cut(whole)), whole.slice(cut(whole))];
          if (pieces[1]) await expectSameStatus(s, request, status, pieces, `, cut ${where},`);
        }
      }),
  },
];
