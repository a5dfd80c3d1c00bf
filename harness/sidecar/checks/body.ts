import { MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import { eachInTurn, NoReply, orError } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Request } from "../http/exchange.ts";
import { VARIATIONS } from "../http/variations.ts";
import { awkward } from "../steps/awkward.ts";
import { echoed, fixturePath, sendCall } from "../steps/calls.ts";
import { expectEqual, expectError, expectFields, relyingOn } from "../steps/expect.ts";
import { ABSENT_ID, CALL_NOTHING, CANCEL_NOTHING } from "../steps/routes.ts";
import { type Sidecar, variationsOf, withEach } from "../steps/sidecar.ts";
import type { Check } from "./check.ts";

const MULTI_BYTE = "é你🙂";

/** A cancel of exactly that many bytes, which only a sidecar that reads to the end can understand. */
function cancelOfSize(bytes: number): Request {
  const ending = `"invokeId":"${ABSENT_ID}"}`;
  return { ...CANCEL_NOTHING, text: "{".padEnd(bytes - ending.length) + ending, note: `with a body of ${bytes} bytes` };
}

/** Pauses inside each character of `MULTI_BYTE`. */
function splitInsideCharacters(request: Request): Request {
  const at = Buffer.from(JSON.stringify(request.json)).indexOf(MULTI_BYTE);
  return { ...request, cuts: [at + 1, at + 4, at + 7], note: "with a body split inside characters" };
}

function chunked(request: Request): Request {
  return { cuts: [1, 12], ...request, chunked: true, note: `${request.note ?? "with a body"} in chunks` };
}

async function expectInvalid(s: Sidecar, bodies: string[]): Promise<void> {
  await eachInTurn(bodies, async (text) => {
    const note = `with the body ${text}`;
    expectError(await s.send({ ...CANCEL_NOTHING, text, note }), "invalid_body");
    // The tool may be looked up before the body is read.
    expectError(await s.send({ ...CALL_NOTHING, text, note }), "invalid_body", "not_invocable");
  });
}

/** Only a sidecar that has read the body knows that there is no such call. */
async function expectRead(s: Sidecar, more: Partial<Request> = {}): Promise<void> {
  const json = { invokeId: `${ABSENT_ID}/${MULTI_BYTE}` };
  await relyingOn(["cancel.unknown-id"], async () =>
    expectError(await s.send({ ...CANCEL_NOTHING, json, ...more }), "not_found"),
  );
  expectError(await s.send({ ...CALL_NOTHING, ...more }), "not_invocable");
}

function readWithEachVariation(id: string): Check {
  return { id, phase: "variations", run: (s) => withEach(s, variationsOf(id), expectRead) };
}

/** The first is what `curl -d` sends, and the second what a browser's `fetch` does. */
const OTHER_TYPES = ["application/x-www-form-urlencoded", "text/plain;charset=UTF-8", "Application/JSON", undefined];

/** What common parsers take unless they are told not to. */
const ALMOST_JSON = ['{"a":NaN}', '{"a":1,}', "{'a':1}", '{"a":1/* note */}'];

export const BODY_CHECKS: Check[] = [
  {
    id: "body.malformed",
    run: (s) => expectInvalid(s, ['{"invokeId":', `{"invokeId":"${ABSENT_ID}"} and more`, "invokeId=1"]),
  },
  { id: "body.strict-json", reliesOn: ["body.malformed"], run: (s) => expectInvalid(s, ALMOST_JSON) },
  { id: "body.not-object", run: (s) => expectInvalid(s, ["[]", "null", '"text"', "5", "false"]) },
  {
    id: "body.empty",
    async run(s) {
      const empty = { text: "", note: "with an empty body" };
      expectError(await s.send({ ...CANCEL_NOTHING, ...empty }), "bad_request");
      expectError(await s.send({ ...CALL_NOTHING, ...empty }), "not_invocable");
    },
  },
  readWithEachVariation("body.any-json"),
  readWithEachVariation("body.json-type"),
  {
    id: "body.any-type",
    run: (s) =>
      eachInTurn(OTHER_TYPES, (type) =>
        expectRead(s, {
          headers: { "content-type": type },
          note: type ? `with Content-Type: ${type}` : "with no Content-Type",
        }),
      ),
  },
  {
    id: "body.large",
    async run(s) {
      const { text, note } = cancelOfSize(MAX_BODY_BYTES);
      await expectRead(s, { text, note });
    },
  },
  {
    id: "body.chunked",
    phase: "variations",
    async run(s) {
      expectError(await s.send(chunked(CANCEL_NOTHING)), "not_found");
      const large = await s.send(chunked(cancelOfSize(MAX_BODY_BYTES)));
      await relyingOn(["body.large"], () => expectError(large, "not_found"));
    },
  },
  {
    id: "body.split-character",
    async run(s) {
      const request = { ...CANCEL_NOTHING, json: { invokeId: ABSENT_ID + MULTI_BYTE } };
      expectError(await s.send(splitInsideCharacters(request)), "not_found");
    },
  },
  {
    id: "body.reaches-tool",
    needs: ["echo"],
    phase: "early",
    plain: true,
    async run(s) {
      const echo = (text: string): Request => ({ method: "POST", path: fixturePath("echo"), json: { args: { text } } });
      const split = splitInsideCharacters(echo(MULTI_BYTE));
      // Mostly ASCII: a sidecar may escape every other character, and the echo holds the text twice.
      const unit = MULTI_BYTE.padEnd(56, ".");
      const large = unit.repeat(Math.floor((MAX_BODY_BYTES - 100) / Buffer.byteLength(unit)));
      const expectEchoed = (what: string, request: Request, text: string, reliesOn: string[], via = s) =>
        relyingOn(reliesOn, async () => {
          const reply = await sendCall(via, request);
          expectEqual(`The echo of ${what}`, echoed(reply), text);
          const [part] = [expectFields(reply).content].flat();
          expectEqual(`The content of the echo of ${what}`, fieldsOf(part).text, text);
        });
      const { text } = awkward(s, "body");
      const usable = VARIATIONS.filter(({ requirement }) => s.run.standingOf(requirement) !== "broken");
      await withEach(s, usable, (varied) => expectEchoed("a body", echo(text), text, ["invoke.passes-values"], varied));
      await expectEchoed("a split body", split, MULTI_BYTE, ["body.split-character"]);
      await expectEchoed("a chunked body", chunked(split), MULTI_BYTE, ["body.chunked"]);
      await expectEchoed("a 2 MiB body", echo(large), large, ["body.large", "invoke.passes-values"]);
    },
  },
  {
    id: "body.oversize",
    phase: "harmful",
    async run(s) {
      // The pause lets an early 413 be read. Even so, one that is followed by a close can be lost to a reset.
      const oversize = { ...cancelOfSize(MAX_BODY_BYTES + 1), cuts: [1] };
      for (const request of [oversize, chunked(oversize)]) {
        let reply = await orError(NoReply, s.send(request));
        if (reply instanceof NoReply)
          reply = await orError(NoReply, s.send({ ...request, cuts: [1, 2, 3, 4, 5, 6, 7, 8] }));
        expectError(reply instanceof NoReply ? await s.send(request) : reply, "body_too_large");
      }
    },
  },
];
