import { once } from "node:events";
import { MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import { eachInTurn, NoReply, orError } from "../../runner/outcomes.ts";
import type { Request } from "../http/exchange.ts";
import { expectEqual, expectThat } from "../steps/expect.ts";
import {
  ABSENT_ID,
  answers,
  CANCEL_NOTHING,
  EVENTS,
  HARMLESS_REQUESTS,
  HEALTH,
  halfSend,
  insideBody,
  insideHeaders,
  odd,
  sendRaw,
  withNoToken,
} from "../steps/routes.ts";
import { type Sidecar, variationsOf, withEach } from "../steps/sidecar.ts";
import type { Check } from "./check.ts";
import { onEveryReply } from "./envelope.ts";

/** Written by hand and sent in these pieces, the request must get the status that it gets plainly. */
async function expectSameStatus(s: Sidecar, request: Request, usual: number, pieces: string[], how = "") {
  const reply = await sendRaw(s, ...pieces);
  const route = `${request.method} ${request.path}`;
  // Either stream may have passed a lawful limit.
  if (request === EVENTS && reply.status !== usual) s.doubt();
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

export const STAYS_UP = "http.stays-up";

/** `/health` must answer after the mishap as it did before it. */
async function expectSurvives(s: Sidecar, mishap: string, cause: () => Promise<unknown>): Promise<void> {
  const before = await s.send(HEALTH);
  await orError(NoReply, cause());
  // A server that is going down may still answer once.
  for (const pauseMs of [0, 10]) {
    await s.pause(pauseMs);
    const after = await orError(NoReply, s.send(HEALTH, s.connections.fresh()));
    if (after instanceof NoReply)
      throw new NoReply(`After ${mishap}, ${after.message}`, { shown: after.evidence.shown });
    expectEqual(`After ${mishap}, the status of GET /health`, after.status, before.status, after);
  }
}

async function dropConnections(s: Sidecar, how: "destroy" | "resetAndDestroy"): Promise<void> {
  const stream = await s.raw(s.written(EVENTS));
  await s.time.within(
    200,
    once(stream, "data").catch(() => {}),
  );
  stream[how]();
  (await s.raw(insideHeaders(s.written(HEALTH))[0]))[how]();
  (await s.raw(s.written({ method: "GET", path: "/tools" })))[how]();
  const upload = await s.raw(insideBody(s.written(CANCEL_NOTHING))[0]);
  // By the time that a later request is answered, the sidecar is reading this one's body.
  await s.time.within(200, s.start(HEALTH).settled);
  upload[how]();
}

export const HTTP_CHECKS: Check[] = [
  onEveryReply("http.no-store", (reply) =>
    /(^|,)\s*no-store\s*(,|$)/i.test(reply.header("cache-control")) ? undefined : "lacks Cache-Control: no-store",
  ),
  {
    id: "http.any-headers",
    phase: "variations",
    async run(s) {
      const usual = await Promise.all(HARMLESS_REQUESTS.map((request) => s.send(request)));
      await withEach(s, variationsOf("http.any-headers"), async (varied) => {
        for (const {
          request: { request },
          status,
        } of usual)
          await expectSameStatus(varied, request, status, [varied.written(request)]);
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
  {
    id: "http.connection-reuse",
    async run(s) {
      const { status } = await s.send(HEALTH);
      const noRoute: Request = { ...CANCEL_NOTHING, path: "/no-such-route" };
      for (const refused of [withNoToken(CANCEL_NOTHING), noRoute]) {
        const connection = s.connections.fresh();
        const first = await s.send(refused, connection);
        const next = await orError(NoReply, s.send({ ...HEALTH, note: "on the same connection" }, connection));
        if (next instanceof NoReply) continue;
        expectEqual("The status of GET /health on the connection of a refused POST", next.status, status, first, next);
      }
    },
  },
  {
    id: "http.half-sent-request",
    phase: "harmful",
    async run(s) {
      const before = [await s.send(HEALTH), await s.send(CANCEL_NOTHING)];
      const finish = await halfSend(s);
      await s.pause(10);
      const note = "while two other requests are half sent";
      const during = [
        await s.send({ ...HEALTH, note }, s.connections.fresh()),
        await s.send({ ...CANCEL_NOTHING, note }),
      ];
      expectEqual(
        `The answers ${note}`,
        during.map(({ summary }) => summary),
        before.map(({ summary }) => summary),
      );
      // Finished, so that this check does not also test dropped connections.
      await finish();
    },
  },
  {
    id: "http.survives-malformed-path",
    phase: "harmful",
    async run(s) {
      for (const path of ["/state/%zz", "/state/%E0%A4%A", "/state/%FF", "/%", "//", "/state//goal"]) {
        await expectSurvives(s, `GET ${path}`, () => s.send(odd("GET", path)));
      }
    },
  },
  {
    id: "http.survives-oversize-body",
    phase: "harmful",
    async run(s) {
      const text = `{${" ".repeat(MAX_BODY_BYTES * 1.5)}"invokeId":"${ABSENT_ID}"}`;
      await expectSurvives(s, "a body of 3 MiB", () => s.send({ ...CANCEL_NOTHING, text }));
      await expectSurvives(s, "a chunked body of 3 MiB", () => s.send({ ...CANCEL_NOTHING, text, chunked: true }));
    },
  },
  {
    id: "http.survives-dropped-connection",
    phase: "harmful",
    async run(s) {
      await expectSurvives(s, "connections that were closed early", () => dropConnections(s, "destroy"));
      await expectSurvives(s, "connections that were reset", () => dropConnections(s, "resetAndDestroy"));
    },
  },
  {
    // It also fails as soon as any other check finds the sidecar gone.
    id: STAYS_UP,
    phase: "last",
    plain: true,
    run: async (s) => expectThat(await answers(s), "The sidecar no longer answers."),
  },
];
