import { MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import { describeVariations } from "../../runner/diagnosis.ts";
import { eachInTurn } from "../../runner/outcomes.ts";
import type { Variation } from "../../runner/suite.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Request } from "../http/exchange.ts";
import { chooseVariations, VARIATIONS } from "../http/variations.ts";
import { awkward } from "../steps/awkward.ts";
import { echoed, fixturePath, hasFixtures, sendCall } from "../steps/calls.ts";
import { follow } from "../steps/events.ts";
import { expectEqual, expectError, expectFields, relyingOn } from "../steps/expect.ts";
import { IN_CONVERSATION, isTurnWith, say, textsOf } from "../steps/messages.ts";
import { expectAnswer, rowsOf, withToken } from "../steps/routes.ts";
import { type Sidecar, unique, variationsOf, withEach } from "../steps/sidecar.ts";
import { ABSENT_ID, BLANK_MESSAGE, CALL_NOTHING, type Row } from "../tables/requests.ts";
import { type Check, check, column } from "./check.ts";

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

/** Pauses inside each character of `MULTI_BYTE`, which the body must hold. */
function split({ json }: Request): Partial<Request> {
  const at = Buffer.from(JSON.stringify(json)).indexOf(MULTI_BYTE);
  return { json, cuts: [at + 1, at + 4, at + 7], note: "with a body split inside characters" };
}

function chunked(way: Partial<Request> = {}): Partial<Request> {
  return { cuts: [1, 7], ...way, chunked: true, note: `${way.note ?? "with a body"} in chunks` };
}

const withMultiByte = (row: Row): Row => ({ ...row, json: { ...row.json, note: `/${MULTI_BYTE}` } });

function invalidBodies(id: string, bodies: string[], reliesOn?: string[]): Check {
  async function expectInvalid(s: Sidecar, text: string) {
    for (const row of rowsOf(s, "bodies")) {
      // The tool may be looked up before the body is read.
      const early = row === CALL_NOTHING ? (["not_invocable"] as const) : [];
      expectError(await s.send({ ...row, text, note: `with the body ${text}` }), "invalid_body", ...early);
    }
  }
  return { id, rows: "bodies", reliesOn, run: (s) => eachInTurn(bodies, (text) => expectInvalid(s, text)) };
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
  const request = { method: "POST", path: fixturePath("echo"), json: { args: { text } } };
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
    const request = { ...BLANK_MESSAGE, json: { text: `${mark} ${MULTI_BYTE}${text}.` } };
    await say(via, { ...request, ...way?.(request) });
    const turn = await live.expect(`The turn of ${what}`, isTurnWith(mark), { reliesOn: ["conversation.*"] });
    expectEqual(
      `The text of ${what}`,
      textsOf(turn.payload).find((said) => said.includes(mark)),
      request.json.text,
      live,
    );
  }
  for (const [what, way, reliesOn] of WAYS) await relyingOn([reliesOn], () => expectRead(what, way));
  await relyingOn(["auth.body"], () =>
    expectRead("a body with the token", (request) => withToken(request, "body", s.token)),
  );
  const variations = usable(
    s,
    chooseVariations(() => 1),
  );
  await expectRead(`a body ${describeVariations(variations)}`, undefined, s.with({ variations }));
}

export const BODY_CHECKS: Check[] = [
  invalidBodies("body.malformed", ['{"invokeId":', `{"invokeId":"${ABSENT_ID}"} and more`, "invokeId=1"]),
  invalidBodies("body.strict-json", ALMOST_JSON, ["body.malformed"]),
  invalidBodies("body.not-object", ["[]", "null", '"text"', "5", "false"]),
  column("body.empty", "bodies", async (s, row) => {
    const answer = row === CALL_NOTHING ? "not_invocable" : "bad_request";
    for (const way of [
      { note: "with an empty body" },
      { chunked: true, cuts: [], note: "with an empty body in chunks" },
    ])
      await relyingOn(way.chunked ? ["body.chunked"] : [], () =>
        expectAnswer(s, { ...row, answer }, { ...way, text: "" }),
      );
  }),
  readWithEachVariation("body.any-json"),
  readWithEachVariation("body.json-type"),
  check("body.any-type", { rows: "bodies" }, (s) =>
    eachInTurn(OTHER_TYPES, (type) =>
      expectAllRead(s, {
        headers: { "content-type": type },
        note: type ? `with Content-Type: ${type}` : "with no Content-Type",
      }),
    ),
  ),
  column("body.large", "bodies", (s, row) => expectAnswer(s, row, ofSize(row, MAX_BODY_BYTES))),
  column(
    "body.chunked",
    "bodies",
    async (s, row) => {
      await expectAnswer(s, row, chunked());
      await relyingOn(["body.large"], () => expectAnswer(s, row, chunked(ofSize(row, MAX_BODY_BYTES))));
    },
    { phase: "variations" },
  ),
  column("body.split-character", "bodies", (s, row) => expectAnswer(s, row, split(withMultiByte(row)))),
  check(
    "body.reaches-tool",
    { needs: ["echo"], phase: "early", plain: true, reliesOn: ["invoke.passes-values"] },
    async (s) => {
      const { text } = awkward(s, "body");
      await withEach(s, usable(s, VARIATIONS), (varied) => expectEchoed(varied, "a body", text));
      for (const [what, way, id] of WAYS) await relyingOn([id], () => expectEchoed(s, what, MULTI_BYTE, way));
      // Mostly ASCII: a sidecar may escape every other character, and the echo holds the text twice.
      const unit = MULTI_BYTE.padEnd(56, ".");
      const large = unit.repeat(Math.floor((MAX_BODY_BYTES - 100) / Buffer.byteLength(unit)));
      await relyingOn(["body.large"], () => expectEchoed(s, "a 2 MiB body", large));
    },
  ),
  check(
    "conversation.any-body",
    {
      needs: ["conversation", "messages"],
      phase: "harmful",
      plain: true,
      reliesOn: ["conversation.{takes-message,text-intact}"],
    },
    expectMessagesRead,
  ),
  column(
    "body.oversize",
    "bodies",
    async (s, row) => {
      // Only a tool that exists has its body read.
      if (row === CALL_NOTHING && !hasFixtures(s, "echo")) return;
      const oversize = {
        ...ofSize(row, MAX_BODY_BYTES + 1),
        cuts: [1],
        ...(row === CALL_NOTHING && { path: fixturePath("echo") }),
      };
      for (const way of [oversize, chunked(oversize)]) {
        // The pauses let an early 413 be read. Even so, one that is followed by a close can be lost to a reset.
        const send = (cuts: number[]) => s.send({ ...row, ...way, cuts });
        const reply = await send([1])
          .catch(() => send([1, 2, 3, 4, 5, 6, 7, 8]))
          .catch(() => send([1]));
        expectError(reply, "body_too_large");
      }
    },
    { phase: "harmful" },
  ),
];
