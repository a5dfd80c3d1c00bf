import { MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import { NoReply, orError } from "../../runner/outcomes.ts";
import type { Request } from "../http/exchange.ts";
import { Reply } from "../http/exchange.ts";
import { expectEqual, expectThat, showing } from "../steps/expect.ts";
import {
  answers,
  askEveryRoute,
  halfSend,
  insideBody,
  insideHeaders,
  odd,
  rowsOf,
  sendRaw,
  statusOn,
  withNoToken,
} from "../steps/routes.ts";
import { type Sidecar, variationsOf, withEach } from "../steps/sidecar.ts";
import { HEALTH, hasBody } from "../tables/requests.ts";
import type { Check } from "./check.ts";
import { byCalls, check, column } from "./check.ts";
import { onEveryReply } from "./envelope.ts";

/** Written by hand and sent in these pieces, the request must get the status that it gets plainly. */
async function expectSameStatus(s: Sidecar, request: Request, usual: number, pieces: string[], how = "") {
  const reply = await sendRaw(s, ...pieces);
  const route = `${request.method} ${request.path}`;
  // Either stream may have passed a lawful limit.
  if (request.path.endsWith("/events") && reply.status !== usual) s.doubt();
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

const MALFORMED_PATHS = ["/state/%zz", "/state/%E0%A4%A", "/state/%FF", "/%", "//", "/state//goal"];

export const STAYS_UP = "http.stays-up";

/** Every route must answer after the mishap as it did before it. */
async function expectSurvives(s: Sidecar, mishaps: Record<string, () => Promise<unknown>>): Promise<void> {
  const askAgain = await askEveryRoute(s);
  for (const [mishap, cause] of Object.entries(mishaps)) {
    const outcome = await orError(NoReply, cause());
    // A server that is going down may still answer for a moment, and on connections that it has.
    await s.pause(10);
    s.connections.idle.length = 0;
    await showing(outcome instanceof Reply ? [outcome] : [], `After ${mishap}: `, askAgain);
  }
}

/** Leaves each request inside its headers, inside its body, and before or inside its reply. */
async function dropConnections(s: Sidecar, how: "destroy" | "resetAndDestroy"): Promise<void> {
  for (const row of rowsOf(s)) {
    const whole = s.written(row);
    (await s.raw(whole))[how]();
    const [inside] = hasBody(row) ? insideBody(whole) : insideHeaders(whole);
    const [unfinished, answered] = [await s.raw(inside), await s.raw(whole)];
    // By the time that the later request is answered, the sidecar is reading the earlier one.
    await statusOn(s, answered, 200);
    for (const socket of [unfinished, answered]) if (!socket.destroyed) socket[how]();
  }
}

export const HTTP_CHECKS: Check[] = [
  onEveryReply("http.no-store", (reply) =>
    /(^|,)\s*no-store\s*(,|$)/i.test(reply.header("cache-control")) ? undefined : "lacks Cache-Control: no-store",
  ),
  column(
    "http.any-headers",
    "every route",
    async (s, row) => {
      const { status } = await s.send(row);
      await withEach(s, variationsOf("http.any-headers"), (varied) =>
        expectSameStatus(varied, row, status, [varied.written(row)]),
      );
    },
    { phase: "variations" },
  ),
  column(
    "http.split-request",
    "every route",
    async (s, row) => {
      const [{ status }, whole] = [await s.send(row), s.written(row)];
      for (const [where, cut] of Object.entries(CUTS)) {
        const pieces = [whole.slice(0, cut(whole)), whole.slice(cut(whole))];
        if (pieces[1]) await expectSameStatus(s, row, status, pieces, `, cut ${where},`);
      }
    },
    { plain: true },
  ),
  column("http.connection-reuse", "bodies", async (s, row) => {
    const { status } = await s.send(HEALTH);
    const refusals = [withNoToken(row), row, { ...row, path: "/no-such-route" }, { ...row, method: "PUT" }];
    for (const refused of refusals) {
      const connection = s.connections.fresh();
      const first = await s.send(refused, connection);
      const next = await orError(NoReply, s.send({ ...HEALTH, note: "on the same connection" }, connection));
      if (next instanceof NoReply) continue;
      expectEqual(
        `The status of GET /health on the connection of a refused ${refused.method}`,
        next.status,
        status,
        first,
        next,
      );
    }
  }),
  byCalls("http.one-reply"),
  check("http.half-sent-request", { phase: "harmful" }, async (s) => {
    const askAgain = await askEveryRoute(s, true);
    const finish = await halfSend(s);
    await s.pause(10);
    // On new connections, which a server that reads one at a time would not get to.
    s.connections.idle.length = 0;
    await askAgain({ note: "while other requests are half sent" });
    // Finished, so that this check does not also test dropped connections.
    await finish();
  }),
  check("http.survives-malformed-path", { phase: "harmful" }, (s) =>
    expectSurvives(
      s,
      Object.fromEntries(MALFORMED_PATHS.map((path) => [`GET ${path}`, () => s.send(odd("GET", path))])),
    ),
  ),
  column(
    "http.survives-oversize-body",
    "bodies",
    (s, row) => {
      const request = { ...row, text: `{${" ".repeat(MAX_BODY_BYTES * 1.5)}${JSON.stringify(row.json).slice(1)}` };
      return expectSurvives(s, {
        "a body of 3 MiB": () => s.send(request),
        "a chunked body of 3 MiB": () => s.send({ ...request, chunked: true }),
      });
    },
    { phase: "harmful" },
  ),
  check("http.survives-dropped-connection", { rows: "every route", phase: "harmful" }, (s) =>
    expectSurvives(s, {
      "connections that were closed early": () => dropConnections(s, "destroy"),
      "connections that were reset": () => dropConnections(s, "resetAndDestroy"),
    }),
  ),
  // It also fails as soon as any other check finds the sidecar gone.
  check(STAYS_UP, { phase: "last", plain: true }, async (s) =>
    expectThat(await answers(s), "The sidecar no longer answers."),
  ),
];
