import { unescape as unescapeUri } from "node:querystring";
import { SUBSYSTEMS } from "../../../../specs/protocol/constants.ts";
import { eachAtOnce, eachInTurn, NotRun } from "../../../runner/outcomes.ts";
import { fullyEscaped, nearMisses } from "../../../runner/secrets.ts";
import type { Reply, Request } from "../../http/exchange.ts";
import type { Carrier } from "../../http/variations.ts";
import { callOf, echoed, sendCall } from "../../steps/calls.ts";
import { resuming } from "../../steps/events.ts";
import { expectEqual, expectError, expectOk, isError, relyingOn, unexpected } from "../../steps/expect.ts";
import { running } from "../../steps/in-flight.ts";
import { carriersOf, expectAsUsual, odd, rowsOf, withNoToken, withToken } from "../../steps/routes.ts";
import {
  CALL_NOTHING,
  CANCEL_NOTHING,
  CONVERSATION_EVENTS,
  EVENTS,
  HEALTH,
  isExtension,
  REQUESTS,
  ROW_SETS,
  type Row,
} from "../../steps/rows.ts";
import { type Sidecar, unique, variationsOf, withEach } from "../../steps/sidecar.ts";
import { Tally } from "../../steps/tally.ts";
import { type Check, check, column } from "../check.ts";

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
const SIDE_DOORS: Row[] = [
  { ...EVENTS, ...resuming(0n) },
  ...SUBSYSTEMS.map((name) => ({ ...REQUESTS["GET /state/:sub"], path: `/state/${name}` })),
];

type BadToken = [description: string, token: unknown, only?: Carrier];

const EMPTY_TOKENS: BadToken[] = [["an empty token", ""]];

function wrongTokens(token: string): BadToken[] {
  const filler = /^x+$/i.test(token) ? "y" : "x";
  return [
    ["a wrong token", unique("wrong")],
    ["a wrong token of the right length", filler.repeat(token.length)],
    // As many characters and more bytes, which makes a careless constant-time comparison throw.
    ["a wrong token that is not ASCII", "é".repeat(token.length), "query"],
    ["a wrong token that is not ASCII", "é".repeat(token.length), "body"],
    ["true for a token", true, "body"],
    ["null for a token", null, "body"],
    ["an object for a token", {}, "body"],
  ];
}

function nearTokens(token: string): BadToken[] {
  const misses = nearMisses(token).map(([how, miss]): BadToken => [`the token ${how}`, miss]);
  // A header loses the spaces at its ends on the way.
  const padded = (["query", "body"] as const).map((only): BadToken => ["the token and a space", `${token} `, only]);
  return [
    ...misses,
    ...padded,
    ["the token and a line break", `${token}\n`, "query"],
    ["the token inside an array", [token], "body"],
  ];
}

/** The request with each bad token, in each place that it can go. */
function withBadTokens(request: Request, tokens: BadToken[]): Request[] {
  return tokens.flatMap(([description, token, only]) =>
    carriersOf(request)
      .filter((carrier) => carrier === (only ?? carrier))
      .map((carrier) => withToken(request, carrier, token, description)),
  );
}

function withEveryBadToken(request: Request, token: string): Request[] {
  return [
    withNoToken(request),
    ...withBadTokens(request, [...EMPTY_TOKENS, ...wrongTokens(token), ...nearTokens(token)]),
  ];
}

/** Reports each route that refuses the token there. The extension's come last, and only if no other does. */
function accepted(id: string, carrier: Carrier): Check {
  const rows = carrier === "body" ? "bodies" : "every route";
  async function story(s: Sidecar) {
    const send = async (row: Row) => expectAsUsual(s, row, await s.send(withToken(row, carrier, s.token)));
    await eachInTurn(rowsOf(s, rows).filter(ROW_SETS.protocol.has), send);
    await eachInTurn(rowsOf(s, rows).filter(isExtension), send);
  }
  const amongOthers = variationsOf(id).filter(({ style }) => style.otherParameters);
  return check(id, { rows, phase: "variations" }, async (s) => {
    await withEach(s, amongOthers, story);
    if (carrier === "body") await relyingOn(["body.any-json"], () => withEach(s, variationsOf("body.any-json"), story));
  });
}

function looksOpen(reply: Reply): Error {
  const error = unexpected(reply, "403 unauthorized");
  error.message +=
    " A route that is open to all would say the same. If it only looks the name up first, check the token first, or" +
    " add the fixture tools and run the invoke profile.";
  return error;
}

async function expectRefused(s: Sidecar, spoil: (request: Request) => Request[], rows = rowsOf(s, "protocol")) {
  await eachAtOnce(rows, async (row) => {
    const realTry = TRIED_FOR_REAL.get(row);
    for (const spoiled of spoil(row)) {
      const reply = await s.send(spoiled);
      if (!(realTry && row.answer && isError(reply, row.answer))) expectError(reply, "unauthorized");
      else if (!s.run.planned.has(realTry)) throw looksOpen(reply);
    }
    // The control comes last, so that a refusal which locks everyone out is seen too.
    await expectAsUsual(s, row, await s.send({ ...row, note: "with the right token" }));
  });
}

const refused = (id: string, run: Check["run"]): Check => ({ id, rows: "protocol", run });

function revelation(reply: Reply, token: string): string | undefined {
  if (reply.succeeded || token.length < SHORTEST_TELLING_TOKEN) return;
  const forms = [token, encodeURIComponent(token)].map((form) => form.toLowerCase());
  const holdsToken = (...texts: unknown[]) => forms.some((form) => JSON.stringify(texts).toLowerCase().includes(form));
  const { path, headers, text } = reply.request;
  if (holdsToken(reply.text, reply.headers) && !holdsToken(path, unescapeUri(path), headers, text))
    return "reveals the token";
}

export const TOKEN_CHECKS: Check[] = [
  accepted("auth.bearer", "header"),
  accepted("auth.query", "query"),
  accepted("auth.body", "body"),
  column("auth.query-decoded", {}, async (s, row) => {
    const send = (value: string, note: string) =>
      s.send({ ...row, query: `session=${value}`, credential: "none", note });
    await expectAsUsual(s, row, await send(fullyEscaped(s.token), "with the token escaped in the query"));
    const twice = encodeURIComponent(fullyEscaped(s.token));
    if (row === HEALTH) expectError(await send(twice, "with the token escaped twice"), "unauthorized");
  }),
  refused("auth.missing-token", (s) =>
    expectRefused(s, (request) => [withNoToken(request)], [...rowsOf(s, "protocol"), ...SIDE_DOORS]),
  ),
  refused("auth.empty-token", (s) => expectRefused(s, (request) => withBadTokens(request, EMPTY_TOKENS))),
  refused("auth.wrong-token", async (s) => {
    const tokens = wrongTokens(s.token);
    await expectRefused(s, (request) => withBadTokens(request, tokens));
    await expectRefused(s, (request) => withBadTokens(request, tokens.slice(0, 1)), SIDE_DOORS);
    expectError(await s.get(`/health?token=${unique("wrong")}`, { credential: "none" }), "unauthorized");
    for (const query of ["session", "session=%zz", "session%5B%5D=x"]) {
      const reply = await s.send({ ...odd("GET", HEALTH.path), query, credential: "none", note: `with ?${query}` });
      if (reply.status !== 400) expectError(reply, "unauthorized");
    }
  }),
  refused("auth.near-token", (s) => expectRefused(s, (request) => withBadTokens(request, nearTokens(s.token)))),
  check("conversation.auth", { needs: ["conversation"] }, async (s) => {
    for (const row of [...rowsOf(s).filter(isExtension), { ...CONVERSATION_EVENTS, ...resuming(0n) }])
      await expectRefused(s, (request) => withEveryBadToken(request, s.token), [row]);
  }),
  check("auth.no-leak", { onlyMakesTraffic: true, everyReply: revelation }, async (s) => {
    const tooShort = `A token under ${SHORTEST_TELLING_TOKEN} characters could be in a reply by chance. Use a longer one.`;
    if (s.token.length < SHORTEST_TELLING_TOKEN) throw new NotRun(tooShort);
    for (const request of [...rowsOf(s).map(withNoToken), ...withBadTokens(HEALTH, wrongTokens(s.token))])
      await s.send(request);
  }),
  column("auth.lowercase-bearer", {}, async (s, row) => {
    const way = { headers: { authorization: `bearer ${s.token}` }, note: "with the scheme in lower case" };
    await expectAsUsual(s, row, await s.send({ ...row, ...way, credential: "none" }));
  }),
  check("auth.call-with-any-form", { needs: ["echo"] }, async (s) => {
    const request = callOf("echo", { text: "let in" });
    for (const carrier of carriersOf(request)) {
      const reply = await sendCall(s, withToken(request, carrier, s.token));
      const reliesOn = [`auth.${carrier === "header" ? "bearer" : carrier}`];
      await relyingOn(reliesOn, () => expectEqual("The echo", echoed(reply), "let in"));
    }
  }),
  check("auth.no-tool-runs", { needs: ["echo", "log"] }, async (s) => {
    const tally = new Tally(s);
    const request = callOf("echo", { text: "hello", key: tally.key });
    for (const spoiled of withEveryBadToken(request, s.token)) expectError(await s.send(spoiled), "unauthorized");
    await tally.expect({ started: 0 });
    expectOk(await sendCall(s, request));
    await tally.expect({ started: 1 });
  }),
  check("auth.no-call-cancelled", { needs: ["wait", "log"] }, async (s) => {
    const call = await running(s, 12 * s.timeoutMs);
    const request = { ...CANCEL_NOTHING, json: { invokeId: call.id } };
    for (const spoiled of withEveryBadToken(request, s.token)) expectError(await s.send(spoiled), "unauthorized");
    await call.expectUnharmed("After cancels that were refused, the call");
  }),
];
