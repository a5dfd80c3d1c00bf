import { ERROR_STATUS, MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import { describeVariations } from "../../runner/diagnosis.ts";
import { eachInTurn, NoReply, orError } from "../../runner/outcomes.ts";
import type { Variation } from "../../runner/suite.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Request } from "../http/exchange.ts";
import { chooseVariations, VARIATIONS } from "../http/variations.ts";
import { awkward } from "../steps/awkward.ts";
import { expectStatuses } from "../steps/by-hand.ts";
import { callOf, echoed, fixturePath, hasFixtures, sendCall } from "../steps/calls.ts";
import { follow } from "../steps/events.ts";
import { expectEqual, expectError, expectFields, relyingOn } from "../steps/expect.ts";
import { IN_CONVERSATION, isTurnWith, messageOfText, say, textsOf } from "../steps/messages.ts";
import { rowsOf, withToken } from "../steps/routes.ts";
import { ABSENT_ID, CALL_NOTHING, CANCEL_NOTHING, HEALTH, type Row } from "../steps/rows.ts";
import { type Sidecar, unique, variationsOf, withEach } from "../steps/sidecar.ts";
import { type Check, check, column, type Traits } from "./check.ts";

const MULTI_BYTE = "é你🙂";
/** The first is what `curl -d` sends, and the second what a browser's `fetch` does. */
const OTHER_TYPES = ["application/x-www-form-urlencoded", "text/plain;charset=UTF-8", "Application/JSON", undefined];
/** What common parsers take unless they are told not to. */
const ALMOST_JSON = ['{"a":NaN}', '{"a":1,}', "{'a':1}", '{"a":1/* note */}'];

/** A body of exactly that many bytes, which only a sidecar that reads to the end can understand. */
function ofSize({ json }: Request, bytes: number): Partial<Request> {
  const ending = JSON.stringify(json).slice(1);
  return { text: "{".padEnd(bytes - Buffer.byteLength(ending)) + ending, note: `with a body of ${bytes} bytes` };
}

/** Pauses inside each character of `MULTI_BYTE`, or else near the start. */
function split({ json }: Request): Partial<Request> {
  const at = Math.max(0, Buffer.from(JSON.stringify(json)).indexOf(MULTI_BYTE));
  return { json, cuts: [at + 1, at + 4, at + 7], note: "with a body split inside characters" };
}

function chunked(way: Partial<Request> = {}): Partial<Request> {
  return { cuts: [1, 7], ...way, chunked: true, note: `${way.note ?? "with a body"} in chunks` };
}

const withMultiByte = (row: Row): Row =>
  row === CANCEL_NOTHING ? { ...row, json: { invokeId: `${ABSENT_ID}/${MULTI_BYTE}` } } : row;

/** The row, sent in some way, must get the answer that shows that it was read. */
async function expectAnswer(s: Sidecar, row: Row, way: Partial<Request> = {}): Promise<void> {
  const reply = await orError(NoReply, s.send({ ...row, ...way }));
  // An unknown tool may be refused unread, which cuts off a body that is still being written.
  const isCutOff = reply instanceof NoReply && !reply.evidence.allowedMs && (way.cuts || way.text);
  if (isCutOff && row.path === CALL_NOTHING.path) return;
  if (reply instanceof NoReply) throw reply;
  await relyingOn([row.owner], () => row.answer && expectError(reply, row.answer));
}

function invalidBodies(id: string, bodies: string[]): Check {
  async function expectInvalid(s: Sidecar, text: string) {
    for (const row of rowsOf(s, "bodies")) {
      // The tool may be looked up before the body is read.
      const early = row === CALL_NOTHING ? (["not_invocable"] as const) : [];
      expectError(await s.send({ ...row, text, note: `with the body ${text}` }), "invalid_body", ...early);
    }
    const echo = { method: "POST", path: fixturePath("echo"), text, note: `with the body ${text}` };
    if (hasFixtures(s, "echo")) expectError(await sendCall(s, echo), "invalid_body");
  }
  return { id, rows: "bodies", run: (s) => eachInTurn(bodies, (text) => expectInvalid(s, text)) };
}

async function expectAllRead(s: Sidecar, way?: Partial<Request>): Promise<void> {
  for (const row of rowsOf(s, "bodies")) await expectAnswer(s, withMultiByte(row), way);
}

function readWithEachVariation(id: string): Check {
  return { id, rows: "bodies", phase: "variations", run: (s) => withEach(s, variationsOf(id), expectAllRead) };
}

/** The ways in which a body that holds `MULTI_BYTE` can travel, each with the requirement that `core` has for it. */
const WAYS: [what: string, way: (request: Request) => Partial<Request>, reliesOn: string][] = [
  ["a split body", split, "body.split-character"],
  ["a chunked body", (request) => chunked(split(request)), "body.chunked"],
  ["a body that is padded to 2 MiB", (request) => ofSize(request, MAX_BODY_BYTES), "body.large"],
];

const usable = (s: Sidecar, variations: Variation[]) =>
  variations.filter(({ requirement }) => s.run.standingOf(requirement) !== "broken");

async function expectEchoed(s: Sidecar, what: string, text: string, way?: (typeof WAYS)[0][1]): Promise<void> {
  const request = callOf("echo", { text });
  const reply = await sendCall(s, { ...request, ...way?.(request) });
  expectEqual(`The echo of ${what}`, echoed(reply), text);
  const [part] = [expectFields(reply).content].flat();
  expectEqual(`The content of the echo of ${what}`, fieldsOf(part).text, text);
}

/** A blank message is refused whether or not it was read, so only a real one shows how the route reads. */
async function expectMessagesRead(s: Sidecar): Promise<void> {
  const [live, { text }] = [await follow(s.with(IN_CONVERSATION)), awkward(s, "messages")];
  async function expectRead(what: string, way?: (typeof WAYS)[0][1], via = s) {
    const mark = unique("said");
    const request = messageOfText(` ${mark} ${MULTI_BYTE}${text}\n`);
    await say(via, { ...request, ...way?.(request) });
    const turn = await live.expect(`The turn of ${what}`, isTurnWith(mark), { reliesOn: ["conversation.*"] });
    const said = textsOf(turn.payload).find((part) => part.includes(mark));
    expectEqual(`The text of ${what}`, said, request.json?.text, live);
  }
  for (const [what, way, reliesOn] of WAYS) await relyingOn([reliesOn], () => expectRead(what, way));
  await relyingOn(["auth.body"], () =>
    expectRead("a body with the token", (request) => withToken(request, "body", s.token)),
  );
  // To some languages this is as empty as a blank.
  await say(s, messageOfText("0"));
  const ofEachKind = chooseVariations(() => 1);
  const variations = usable(s, ofEachKind);
  await expectRead(`a body ${describeVariations(variations)}`, undefined, s.with({ variations }));
}

/** By hand, with all that the standard lets a chunk have, cut inside a size and before its end. */
async function expectChunkSyntaxRead(s: Sidecar, row: Row): Promise<void> {
  const [head = "", body = ""] = s.written(row).split("\r\n\r\n");
  const chunks = `A;part=1\r\n${body.slice(0, 10)}\r\n${(body.length - 10).toString(16).padStart(2, "0")}\r\n${body.slice(10)}\r\n`;
  const whole = `${head.replace(/content-length: \d+/, "transfer-encoding: chunked")}\r\n\r\n${chunks}0\r\nx-note: a\r\nx-sum: b\r\n\r\n`;
  const cut = whole.indexOf(body.slice(10)) - 3;
  const what = `POST ${row.path} in chunks with an extension and trailers, and GET /health after it,`;
  const due = [ERROR_STATUS[row.answer ?? "internal"], (await s.send(HEALTH)).status];
  const pieces = [whole.slice(0, cut), whole.slice(cut, -2), "\r\n", s.written(HEALTH)];
  await relyingOn(["http.pipelined"], () => expectStatuses(s, what, due, pieces));
}

async function expectTooLarge(s: Sidecar, row: Row): Promise<void> {
  // Only a tool that exists has its body read.
  if (row === CALL_NOTHING && !hasFixtures(s, "echo")) return;
  const path = row === CALL_NOTHING ? fixturePath("echo") : row.path;
  // It has fewer characters than bytes.
  const oversize = ofSize(withMultiByte(row), MAX_BODY_BYTES + 1);
  for (const way of [oversize, chunked(oversize)]) {
    // The pauses let an early 413 be read. Even so, one that is followed by a close can be lost to a reset.
    const send = (cuts = [1]) => s.send({ ...row, ...way, path, cuts });
    const again = () => send([1, 2, 3, 4, 5, 6, 7, 8]).catch(() => send());
    expectError(await send().catch(again), "body_too_large");
  }
}

const BODIES = { rows: "bodies" } as const;
const AFTER_THE_REPLY: Traits = { needs: ["conversation", "messages"], phase: "harmful", plain: true };

export const BODY_CHECKS: Check[] = [
  invalidBodies("body.malformed", ['{"invokeId":', `{"invokeId":"${ABSENT_ID}"} and more`, "invokeId=1"]),
  invalidBodies("body.strict-json", ALMOST_JSON),
  invalidBodies("body.not-object", ["[]", "null", '"text"', "5", "false", "0", '""', "true", "[{}]"]),
  column("body.empty", BODIES, async (s, row) => {
    const empty: Row = { ...row, text: "", answer: row === CALL_NOTHING ? row.answer : "bad_request" };
    await expectAnswer(s, empty, { note: "with an empty body" });
    await relyingOn(["body.chunked"], () => expectAnswer(s, empty, chunked({ cuts: [], note: "with an empty body" })));
  }),
  readWithEachVariation("body.any-json"),
  readWithEachVariation("body.json-type"),
  check("body.any-type", BODIES, (s) =>
    eachInTurn(OTHER_TYPES, async (type) => {
      const way = {
        headers: { "content-type": type },
        note: type ? `with Content-Type: ${type}` : "with no Content-Type",
      };
      await expectAllRead(s, way);
      // These arguments are refused only if they were read.
      const call = { ...callOf("denied", []), ...way };
      if (hasFixtures(s, "denied"))
        await relyingOn(["invoke.args-not-object"], async () => expectError(await sendCall(s, call), "invalid_args"));
    }),
  ),
  column("body.large", BODIES, async (s, row) => {
    await expectAnswer(s, row, ofSize(row, MAX_BODY_BYTES));
    const { text } = ofSize({ ...row, json: { ...row.json, token: s.token } }, MAX_BODY_BYTES);
    const note = "with the token at the end of a body of 2 MiB";
    await relyingOn(["auth.body"], () => expectAnswer(s, row, { text, note, credential: "none" }));
  }),
  column("body.chunked", { ...BODIES, phase: "variations" }, async (s, row) => {
    await expectAnswer(s, row, chunked());
    await relyingOn(["body.large"], () => expectAnswer(s, row, chunked(ofSize(row, MAX_BODY_BYTES))));
    if (row !== CALL_NOTHING) await relyingOn([row.owner], () => expectChunkSyntaxRead(s, row));
  }),
  column("body.split-character", BODIES, (s, row) => expectAnswer(s, row, split(withMultiByte(row)))),
  check("body.reaches-tool", { needs: ["echo"], plain: true }, async (s) => {
    const { text } = awkward(s, "body");
    await withEach(s, usable(s, VARIATIONS), (varied) => expectEchoed(varied, "a body", text));
    for (const [what, way, id] of WAYS) await relyingOn([id], () => expectEchoed(s, what, MULTI_BYTE, way));
    // Mostly ASCII: a sidecar may escape every other character, and the echo holds the text twice.
    const unit = MULTI_BYTE.padEnd(56, ".");
    const large = unit.repeat(Math.floor((MAX_BODY_BYTES - 100) / Buffer.byteLength(unit)));
    await relyingOn(["body.large"], () => expectEchoed(s, "a 2 MiB body", large));
  }),
  check("conversation.any-body", AFTER_THE_REPLY, expectMessagesRead),
  column("body.oversize", { ...BODIES, phase: "harmful" }, expectTooLarge),
];
