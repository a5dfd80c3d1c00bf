import { MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import { NoReply } from "../../runner/outcomes.ts";
import { orError } from "../../runner/waiting.ts";
import { echoed, fixturePath, sendCall } from "../steps/calls.ts";
import { expectEqual, expectError, expectFields } from "../steps/expect.ts";
import { ABSENT_ID, CALL_NOTHING, CANCEL_NOTHING } from "../steps/routes.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { fieldsOf } from "../wire/json.ts";
import type { Request } from "../wire/request.ts";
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
  for (const text of bodies) {
    const note = `with the body ${text}`;
    expectError(await s.send({ ...CANCEL_NOTHING, text, note }), "invalid_body");
    // The tool may be looked up before the body is read.
    expectError(await s.send({ ...CALL_NOTHING, text, note }), "invalid_body", "not_invocable");
  }
}

export const BODY_CHECKS: Check[] = [
  {
    id: "body.malformed",
    run: (s) => expectInvalid(s, ['{"invokeId":', `{"invokeId":"${ABSENT_ID}"} and more`, "invokeId=1"]),
  },
  { id: "body.not-object", run: (s) => expectInvalid(s, ["[]", "null", '"text"', "5", "false"]) },
  {
    id: "body.empty",
    async run(s) {
      const empty = { text: "", note: "with an empty body" };
      expectError(await s.send({ ...CANCEL_NOTHING, ...empty }), "bad_request");
      expectError(await s.send({ ...CALL_NOTHING, ...empty }), "not_invocable");
    },
  },
  {
    id: "body.large",
    async run(s) {
      const { text, note } = cancelOfSize(MAX_BODY_BYTES);
      expectError(await s.send({ ...CANCEL_NOTHING, text, note }), "not_found");
      expectError(await s.send({ ...CALL_NOTHING, text, note }), "not_invocable");
    },
  },
  {
    id: "body.chunked",
    async run(s) {
      expectError(await s.send(chunked(CANCEL_NOTHING)), "not_found");
      expectError(await s.send(chunked(cancelOfSize(MAX_BODY_BYTES))), "not_found");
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
    calls: 1,
    async run(s) {
      const echo = (text: string): Request => ({ method: "POST", path: fixturePath("echo"), json: { args: { text } } });
      const split = splitInsideCharacters(echo(MULTI_BYTE));
      // Mostly ASCII: a sidecar may escape every other character, and the echo holds the text twice.
      const unit = MULTI_BYTE.padEnd(56, ".");
      const large = unit.repeat(Math.floor((MAX_BODY_BYTES - 100) / Buffer.byteLength(unit)));
      expectEqual("The echo of a split body", echoed(await sendCall(s, split)), MULTI_BYTE);
      expectEqual("The echo of a chunked body", echoed(await sendCall(s, chunked(split))), MULTI_BYTE);
      const reply = await sendCall(s, echo(large));
      expectEqual("The echo of a 2 MiB body", echoed(reply), large);
      const [part] = [expectFields(reply).content].flat();
      expectEqual("The content of the echo of a 2 MiB body", fieldsOf(part).text, large);
    },
  },
  {
    id: "body.oversize",
    alone: true,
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
