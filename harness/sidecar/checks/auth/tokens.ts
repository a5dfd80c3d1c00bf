import { SUBSYSTEMS } from "../../../../specs/protocol/constants.ts";
import { eachAtOnce, eachInTurn, NotRun } from "../../../runner/outcomes.ts";
import type { Reply, Request } from "../../http/exchange.ts";
import type { Carrier } from "../../http/variations.ts";
import { cancel, echoed, fixturePath, sendCall } from "../../steps/calls.ts";
import { resuming } from "../../steps/events.ts";
import { expectEqual, expectError, expectOk, expectThat, isError, relyingOn, unexpected } from "../../steps/expect.ts";
import { running, Tally } from "../../steps/in-flight.ts";
import {
  CALL_NOTHING,
  CANCEL_NOTHING,
  carriersOf,
  EMPTY_TOKENS,
  EVENTS,
  HARMLESS_REQUESTS,
  HEALTH,
  NOTHING_THERE,
  nearTokens,
  withBadTokens,
  withEveryBadToken,
  withNoToken,
  withToken,
  wrongTokens,
} from "../../steps/routes.ts";
import { type Sidecar, unique, variationsOf, withEach } from "../../steps/sidecar.ts";
import type { Check } from "../check.ts";

/** A token this short may stand in a message by chance. */
const SHORTEST_TELLING_TOKEN = 8;

/**
 * A 404 may come before the 403. But a route that is open to all gives the same 404 for a tool or a call that is not
 * there, so it is accepted only when one of these checks will try the route with a real one.
 */
const TRIED_FOR_REAL = new Map([
  [CALL_NOTHING, "auth.no-tool-runs"],
  [CANCEL_NOTHING, "auth.no-call-cancelled"],
]);

/** A sidecar may take these down a path of their own, past its guard. */
const SIDE_DOORS: Request[] = [
  { ...EVENTS, ...resuming(0n) },
  ...SUBSYSTEMS.map((name) => ({ method: "GET", path: `/state/${name}` })),
];

export function expectLetIn(reply: Reply): void {
  if (reply.status === 401 || reply.status === 403) throw unexpected(reply, "to be let in");
}

function accepted(id: string, carrier: Carrier): Check {
  const requests = HARMLESS_REQUESTS.filter((harmless) => carriersOf(harmless).includes(carrier));
  const story = (s: Sidecar) =>
    eachInTurn(requests, async (request) => expectLetIn(await s.send(withToken(request, carrier, s.token))));
  const amongOthers = variationsOf(id).filter(({ style }) => style.otherParameters);
  return { id, phase: "variations", run: (s) => withEach(s, amongOthers, story) };
}

function looksOpen(reply: Reply): Error {
  const error = unexpected(reply, "403 unauthorized");
  error.message +=
    " A route that is open to all would say the same. If it only looks the name up first, check the token first, or" +
    " add the fixture tools and run the invoke profile.";
  return error;
}

async function expectRefused(s: Sidecar, spoil: (request: Request) => Request[], requests = HARMLESS_REQUESTS) {
  await eachAtOnce(requests, async (request) => {
    const nothingThere = NOTHING_THERE.get(request);
    for (const spoiled of spoil(request)) {
      const reply = await s.send(spoiled);
      if (!(nothingThere && isError(reply, nothingThere))) expectError(reply, "unauthorized");
      else if (!s.run.planned.has(TRIED_FOR_REAL.get(request) ?? "")) throw looksOpen(reply);
    }
    // The control comes last, so that a refusal which locks everyone out is seen too.
    expectLetIn(await s.send({ ...request, note: "with the right token" }));
  });
}

function revealsToken(reply: Reply, token: string): boolean {
  if (reply.succeeded || token.length < SHORTEST_TELLING_TOKEN) return false;
  const forms = [token, encodeURIComponent(token)].map((form) => form.toLowerCase());
  const holdsToken = (...texts: unknown[]) => forms.some((form) => JSON.stringify(texts).toLowerCase().includes(form));
  const { path, headers, text } = reply.request;
  return holdsToken(reply.text, reply.headers) && !holdsToken(path, headers, text);
}

export const TOKEN_CHECKS: Check[] = [
  accepted("auth.bearer", "header"),
  accepted("auth.query", "query"),
  accepted("auth.body", "body"),
  {
    id: "auth.missing-token",
    run: (s) => expectRefused(s, (request) => [withNoToken(request)], [...HARMLESS_REQUESTS, ...SIDE_DOORS]),
  },
  { id: "auth.empty-token", run: (s) => expectRefused(s, (request) => withBadTokens(request, EMPTY_TOKENS)) },
  {
    id: "auth.wrong-token",
    async run(s) {
      const tokens = wrongTokens(s.token);
      await expectRefused(s, (request) => withBadTokens(request, tokens));
      await expectRefused(s, (request) => withBadTokens(request, tokens.slice(0, 1)), SIDE_DOORS);
      expectError(await s.get(`/health?token=${unique("wrong")}`, { credential: "none" }), "unauthorized");
    },
  },
  { id: "auth.near-token", run: (s) => expectRefused(s, (request) => withBadTokens(request, nearTokens(s.token))) },
  {
    id: "auth.no-leak",
    onlyMakesTraffic: true,
    async run(s) {
      if (s.token.length < SHORTEST_TELLING_TOKEN) {
        throw new NotRun(
          `A token under ${SHORTEST_TELLING_TOKEN} characters could be in a reply by chance. Use a longer one.`,
        );
      }
      for (const request of HARMLESS_REQUESTS) await s.send(withNoToken(request));
      for (const request of withBadTokens(HEALTH, wrongTokens(s.token))) await s.send(request);
    },
    everyReply: (reply, token) => (revealsToken(reply, token) ? "reveals the token" : undefined),
  },
  {
    id: "auth.lowercase-bearer",
    async run(s) {
      const headers = { authorization: `bearer ${s.token}` };
      for (const request of [HEALTH, EVENTS]) {
        expectLetIn(await s.send({ ...request, credential: "none", headers, note: "with the scheme in lower case" }));
      }
    },
  },
  {
    id: "auth.call-with-any-form",
    needs: ["echo"],
    async run(s) {
      const request = { method: "POST", path: fixturePath("echo"), json: { args: { text: "let in" } } };
      for (const carrier of carriersOf(request)) {
        const reply = await sendCall(s, withToken(request, carrier, s.token));
        await relyingOn([`auth.${carrier === "header" ? "bearer" : carrier}`], () => expectLetIn(reply));
        expectEqual("The echo", echoed(reply), "let in");
      }
    },
  },
  {
    id: "auth.no-tool-runs",
    needs: ["echo", "log"],
    async run(s) {
      const tally = new Tally(s);
      const request = { method: "POST", path: fixturePath("echo"), json: { args: { text: "hello", key: tally.key } } };
      for (const spoiled of withEveryBadToken(request, s.token)) expectError(await s.send(spoiled), "unauthorized");
      await tally.expect("started", 0);
      expectOk(await sendCall(s, request));
      await tally.expect("started", 1);
    },
  },
  {
    id: "auth.no-call-cancelled",
    needs: ["wait", "log"],
    async run(s) {
      const { call, tally } = await running(s, { ms: 12 * s.timeoutMs });
      const request = { ...CANCEL_NOTHING, json: { invokeId: call.id } };
      for (const spoiled of withEveryBadToken(request, s.token)) expectError(await s.send(spoiled), "unauthorized");
      await tally.expect("aborted", 0);
      expectThat(!call.outcome, "The call ended after cancels that were refused.");
      expectOk(await cancel(s, call.id));
    },
  },
];
