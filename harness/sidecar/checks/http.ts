import { MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import { NoReply, orError } from "../../runner/outcomes.ts";
import { Reply, type Request } from "../http/exchange.ts";
import { dropConnections, expectStatuses, halfSend, statusesOn } from "../steps/by-hand.ts";
import { callOf, fixturePath, hasFixtures, sendCall } from "../steps/calls.ts";
import { expectEqual, expectThat, showing } from "../steps/expect.ts";
import { answers, answersOf, expectSameAnswers, odd, withNoToken, withToken } from "../steps/routes.ts";
import { CALL_NOTHING, CANCEL_NOTHING, HEALTH, type Row } from "../steps/rows.ts";
import { type Sidecar, variationsOf, withEach } from "../steps/sidecar.ts";
import { byCalls, type Check, check, column } from "./check.ts";
import { onEveryReply } from "./envelope.ts";

const CUTS: Record<string, (whole: string) => number> = {
  "inside its first line": () => 6,
  "inside a header": (whole) => whole.indexOf("\r\n") + 12,
  "inside its blank line": (whole) => whole.indexOf("\r\n\r\n") + 3,
  "before its body": (whole) => whole.indexOf("\r\n\r\n") + 4,
};

const MALFORMED_PATHS = ["/state/%zz", "/state/%E0%A4%A", "/state/%FF", "/%", "//", "/state//goal"];

export const STAYS_UP = "http.stays-up";

type Mishap = [what: string, cause: () => Promise<unknown>];

/** One route must answer as it did after each mishap, and every route after all of them. */
async function expectSurvives(s: Sidecar, mishaps: Mishap[]): Promise<void> {
  const usual = await answersOf(s);
  for (const [what, cause] of mishaps) {
    const outcome = await orError(NoReply, cause());
    // A server that is going down may still answer for a moment.
    await s.pause(5);
    const shown = outcome instanceof Reply ? [outcome] : [];
    await showing(shown, `After ${what}: `, () => expectSameAnswers(s, new Map([...usual].slice(0, 1))));
  }
  await showing([], `After ${mishaps.map(([what]) => what).join(", ")}: `, () => expectSameAnswers(s, usual));
}

/** What a connection may have carried before. Each could leave bytes, a header, a flag or a count behind. */
function predecessors(row: Row): Request[] {
  const refused = [
    withNoToken(row),
    withToken(row, "header", "wrong", "a wrong token"),
    { ...row, path: "/no-such-route" },
  ];
  const unread = [...refused, { ...row, method: "PUT" }, { ...row, text: "{" }, row];
  const large = { ...row, text: JSON.stringify(row.json).padStart(MAX_BODY_BYTES * 0.6) };
  return [
    ...unread,
    ...unread.map((request) => ({ ...request, chunked: true })),
    ...(row === CANCEL_NOTHING ? [large, { ...row, text: large.text.padEnd(MAX_BODY_BYTES + 100_000) }] : []),
  ];
}

async function expectNoSpill(s: Sidecar, row: Row): Promise<void> {
  const empty = { ...CANCEL_NOTHING, text: "" };
  const usual = new Map<Request, number>();
  for (const next of [withToken(HEALTH, "query", s.token), empty, CANCEL_NOTHING])
    usual.set(next, (await s.send(next)).status);
  const connection = s.connections.fresh();
  for (const earlier of predecessors(row)) {
    const first = await orError(NoReply, s.send(earlier, connection));
    if (first instanceof NoReply) continue;
    // A large body comes twice, in case the two are counted as one.
    const comesAgain = earlier.text?.startsWith(" ") && first.status !== 413;
    for (const [next, status] of comesAgain ? new Map(usual).set(earlier, first.status) : usual) {
      const reply = await orError(NoReply, s.send({ ...next, note: "on the same connection" }, connection));
      // It may have closed the connection, but must not sit on it.
      if (reply instanceof NoReply && reply.evidence.allowedMs) throw reply.with({ scope: undefined, shown: [first] });
      const what = `The status of ${next.method} ${next.path} on the connection of an earlier ${earlier.method}`;
      if (reply instanceof Reply) expectEqual(what, reply.status, status, first, reply);
    }
  }
}

/** What the spec lets a sidecar treat in any way, so long as it keeps serving. */
function unfitRequests(s: Sidecar): [what: string, text: string][] {
  const path = hasFixtures(s, "echo") ? fixturePath("echo") : CANCEL_NOTHING.path;
  const withValue = (value: string) =>
    s.written({ method: "POST", path, text: `{"args":{"text":${value}},"invokeId":[${value}]}` });
  const plain = s.written(CANCEL_NOTHING);
  return Object.entries({
    "a body that is not UTF-8": withValue('"??"').replaceAll("??", "\xff\xc0"),
    "half a surrogate pair": withValue('"\\ud83d"'),
    "a number that no type holds": withValue(`${"9".repeat(400)}e400`),
    "a body that is 50,000 levels deep": withValue("[".repeat(50_000) + "]".repeat(50_000)),
    "a request with no Host": plain.replace(/host: .*\r\n/, ""),
    "a length that is no number": plain.replace(/content-length: /, "$&-x"),
    "a chunk whose size is no number": plain.replace(/content-length: \d+/, "transfer-encoding: chunked"),
    "bytes that are no request": "\x16\x03\x01\xff\r\n\r\n",
  });
}

const routeOf = ({ method, path }: Request) => `${method} ${path}`;

export const HTTP_CHECKS: Check[] = [
  onEveryReply("http.no-store", (reply) =>
    /(^|,)\s*no-store\s*(,|$)/i.test(reply.header("cache-control")) ? undefined : "lacks Cache-Control: no-store",
  ),
  column("http.any-headers", { phase: "variations" }, async (s, row) => {
    const { status } = await s.send(row);
    await withEach(s, variationsOf("http.any-headers"), (via) =>
      expectStatuses(via, routeOf(row), [status], [via.written(row)]),
    );
  }),
  column("http.split-request", { plain: true }, async (s, row) => {
    const [{ status }, whole] = [await s.send(row), s.written(row)];
    for (const [where, cut] of Object.entries(CUTS)) {
      const pieces = [whole.slice(0, cut(whole)), whole.slice(cut(whole))];
      if (pieces[1]) await expectStatuses(s, `${routeOf(row)}, cut ${where},`, [status], pieces);
    }
  }),
  column("http.pipelined", { plain: true, calls: 1 }, async (s, row) => {
    const due = [(await s.send(HEALTH)).status, (await s.send(row)).status];
    await expectStatuses(s, `GET /health and ${routeOf(row)} in one write`, due, [s.written(HEALTH) + s.written(row)]);
    if (row !== CALL_NOTHING || !hasFixtures(s, "wait")) return;
    // A sidecar that watches for a hang-up reads the connection now and then while the call runs.
    const call = callOf("wait", { ms: s.allowed("moment") / 2 });
    const pieces = [call, HEALTH].map((request) => s.written(request));
    const statuses = [(await sendCall(s, { ...call, json: { args: { ms: 1 } } })).status, due[0] ?? 200];
    // It cannot be sent again for lack of room, as other calls are.
    if (s.attempt.isSecond) await s.pause(s.allowed("release"));
    await expectStatuses(s, "A call, and a request that was sent while it ran,", statuses, pieces);
  }),
  column("http.connection-reuse", { rows: "bodies", plain: true }, expectNoSpill),
  byCalls("http.one-reply"),
  check("http.half-sent-request", { rows: "every route", phase: "harmful" }, async (s) => {
    const [usual, finish] = [await answersOf(s, true), await halfSend(s)];
    await s.pause(10);
    await expectSameAnswers(s, usual, "while other requests are half sent");
    // Finished, so that this check does not also test dropped connections.
    await finish();
  }),
  check("http.survives-malformed-path", { phase: "harmful" }, (s) => {
    const mishaps = MALFORMED_PATHS.map((path): Mishap => [`GET ${path}`, () => s.send(odd("GET", path))]);
    return expectSurvives(s, mishaps);
  }),
  column("http.survives-oversize-body", { rows: "bodies", phase: "harmful" }, (s, row) => {
    const request = { ...row, text: "{".padEnd(MAX_BODY_BYTES * 1.5) + JSON.stringify(row.json).slice(1) };
    return expectSurvives(s, [
      ["a body of 3 MiB", () => s.send(request)],
      ["a chunked body of 3 MiB", () => s.send({ ...request, chunked: true })],
    ]);
  }),
  check("http.survives-dropped-connection", { rows: "every route", phase: "harmful" }, (s) =>
    expectSurvives(s, [
      ["connections that were closed early", () => dropConnections(s, "destroy")],
      ["connections that were reset", () => dropConnections(s, "resetAndDestroy")],
    ]),
  ),
  // It also fails as soon as any other check finds the sidecar gone.
  check(STAYS_UP, { phase: "last", plain: true }, async (s) => {
    expectThat(await answers(s), "The sidecar no longer answers.");
    const send = async (text: string) => statusesOn(s, (await s.raw("")).end(text, "latin1"), s.allowed("moment"));
    const mishaps = unfitRequests(s).map(([what, text]): Mishap => [what, () => send(text)]);
    await expectSurvives(s, mishaps);
  }),
];
