import { once } from "node:events";
import { MAX_BODY_BYTES } from "../../../../specs/protocol/constants.ts";
import { NoReply } from "../../../runner/outcomes.ts";
import { orError, within } from "../../../runner/waiting.ts";
import { expectEqual, expectThat } from "../../steps/expect.ts";
import { answers } from "../../steps/liveness.ts";
import { halfSend, insideBody, insideHeaders } from "../../steps/raw.ts";
import { ABSENT_ID, CANCEL_NOTHING, EVENTS, HEALTH, odd, withNoToken } from "../../steps/routes.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import type { Request } from "../../wire/request.ts";
import type { Check } from "../check.ts";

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
  await within(
    200,
    once(stream, "data").catch(() => {}),
  );
  stream[how]();
  (await s.raw(insideHeaders(s.written(HEALTH))[0]))[how]();
  (await s.raw(s.written({ method: "GET", path: "/tools" })))[how]();
  const upload = await s.raw(insideBody(s.written(CANCEL_NOTHING))[0]);
  // By the time that a later request is answered, the sidecar is reading this one's body.
  await within(200, s.start(HEALTH).settled);
  upload[how]();
}

export const SURVIVAL_CHECKS: Check[] = [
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
    run: async (s) => expectThat(await answers(s.options), "The sidecar no longer answers."),
  },
];
