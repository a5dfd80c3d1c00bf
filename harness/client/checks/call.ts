import { isDeepStrictEqual } from "node:util";
import { ERROR_STATUS } from "../../../specs/protocol/constants.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import { show, Violation } from "../../runner/outcomes.ts";
import type { JsonObject } from "../json.ts";
import {
  body,
  HANG_UP,
  halfOf,
  htmlPage,
  inPieces,
  json,
  RESET,
  type Reply,
  refusal,
  success,
  type WholeReply,
} from "../sidecar/replies.ts";
import { ODD_TOOLS, PLAIN_TOOL, resultOf, toolIn } from "../sidecar/routes.ts";
import type { Request } from "../sidecar/sidecar.ts";
import { MOVES } from "../steps/breaks.ts";
import {
  answerCall,
  arrival,
  type Call,
  endingOf,
  expectErrorFor,
  expectResult,
  holdTwoCalls,
  plainCall,
  startCall,
} from "../steps/calls.ts";
import { differenceOf } from "../steps/difference.ts";
import type { Session } from "../steps/session.ts";
import { AWKWARD_TEXTS, AWKWARD_VALUES, textOf } from "../steps/values.ts";
import { type Check, casesFor, type Story } from "./check.ts";

const saying = (text: string) => ({ content: [{ type: "text", text }] });

const LOST_REPLIES = {
  "a reset": RESET,
  "a closed connection": HANG_UP,
  "half a reply": halfOf(success(saying("Done."))),
};

const answering =
  (fields: JsonObject, deliver = (reply: WholeReply): Reply => reply): Story =>
  async (s) =>
    expectResult(await answerCall(s, (request) => deliver(success(resultOf(request, fields))), "a result"), fields);

const refusing =
  (status: number, code?: string, more?: object): Story =>
  (s) =>
    expectErrorFor(
      s,
      json(status, { ok: false, error: "No.", code, ...more }),
      `an envelope with ${code ? `the code ${code}` : "no code"}`,
      code,
    );

const slowCallMs = (s: Session) => (s.options.slow ? 35_000 : 2500);

async function expectSentOnce(s: Session, call: Call, after: string): Promise<void> {
  await plainCall(s);
  const times = call.requests().length;
  if (times > 1) throw new Violation(`The client sent a call ${times} times, though it may have run, after ${after}.`);
}

export const CALL_CHECKS: Check[] = [
  {
    id: "call.result",
    about: ["calls"],
    cases: {
      "a plain result": answering(saying("Hello")),
      "awkward values": answering({ ...saying(AWKWARD_TEXTS.join("")), details: AWKWARD_VALUES, terminate: true }),
      "a result that tells of an error": answering({
        ...saying("Error: no such todo"),
        details: { ok: false, error: "no such todo" },
      }),
      "chunks that split characters": answering(saying("é日😀"), inPieces),
      "a large result": (s) => answering(saying(textOf(1_500_000)))(s),
      async "replies in reverse order"(s) {
        const held = await holdTwoCalls(s);
        for (const { call, request } of held.toReversed()) {
          request.answer(success(resultOf(request, saying(call.ref))));
          await s.within(100, () => s.app.endings.has(call.ref));
        }
        for (const { call } of held) expectResult(await endingOf(s, call, "a result"), saying(call.ref));
      },
    },
  },
  {
    id: "call.name",
    about: ["calls"],
    cases: casesFor(ODD_TOOLS, async (s, name) => {
      const call = startCall(s, name, {});
      await endingOf(s, call, `a call of ${show(name)}`);
      const path = call.requests()[0]?.path;
      if (path && toolIn(path) === name) return;
      const expected = `/tools/${encodeURIComponent(name)}`;
      throw new Violation(`The call of ${show(name)} did not reach that tool.`, {
        expected,
        actual: path ?? "no such request",
      });
    }),
  },
  {
    id: "call.arguments",
    about: ["calls"],
    cases: casesFor<JsonObject>(
      {
        none: {},
        "awkward text": { texts: AWKWARD_TEXTS },
        "awkward values": AWKWARD_VALUES,
        "keys of the request": {
          args: { a: 1 },
          token: "not-the-token",
          invokeId: "not-the-id",
          timeoutMs: 1,
          name: "other",
        },
        "1.5 MB": { text: "0123456789".repeat(150_000) },
      },
      async (s, args) => {
        const call = startCall(s, PLAIN_TOOL, args);
        const { fields, isMalformed } = await arrival(s, call);
        if (isMalformed) throw new Violation("The body of the call is not a JSON object.");
        const { path, ...values } = differenceOf(args, fields.args ?? {}, "args");
        if (!isDeepStrictEqual(fields.args ?? {}, args))
          throw new Violation(`The call arrived with its ${path} changed.`, values);
        await endingOf(s, call, "a result");
      },
    ),
  },
  {
    id: "call.once",
    about: ["calls"],
    cases: {
      ...casesFor<Reply>(
        {
          ...LOST_REPLIES,
          "500 tool_error": refusal("tool_error"),
          "500 internal": refusal("internal"),
          "499 cancelled": refusal("cancelled"),
          "502 with HTML": htmlPage(502),
        },
        async (s, reply, name) => {
          // Libraries send a request again when a connection that they have used before breaks.
          await plainCall(s);
          const { call } = await answerCall(s, reply, name).catch((error) => {
            throw error instanceof Violation
              ? error.with({ reliesOn: ["call.no-envelope", "call.error-code"] })
              : error;
          });
          await expectSentOnce(s, call, name);
        },
      ),
      async "a slow tool"(s) {
        s.sidecar.intercept("call", undefined, 1);
        const call = startCall(s);
        const request = await arrival(s, call);
        await s.within(slowCallMs(s), () => call.requests().length > 1);
        request.answer();
        await endingOf(s, call, "a slow result");
        await expectSentOnce(s, call, "a wait for its reply");
      },
    },
  },
  {
    id: "call.patient",
    about: ["calls"],
    reliesOn: ["call.result", "call.once"],
    cases: {
      async "a slow tool"(s) {
        s.sidecar.intercept("call", undefined, 1);
        const call = startCall(s);
        const request = await arrival(s, call);
        const elapsed = s.time.stopwatch();
        await s.within(slowCallMs(s), () => s.app.endings.has(call.ref));
        const seconds = Math.round(elapsed() / 1000);
        request.answer();
        const { error } = await endingOf(s, call, "a slow result");
        if (error) throw new Violation(`The client gave up on a call after ${seconds} s.`, { actual: show(error) });
      },
    },
  },
  {
    id: "call.error-code",
    about: ["calls"],
    cases: {
      async "the protocol's codes"(s) {
        for (const [code, status] of Object.entries(ERROR_STATUS)) await refusing(status, code)(s);
      },
      "an unknown code": refusing(422, "acme_quota"),
      "no code": refusing(400),
    },
  },
  {
    id: "call.no-envelope",
    about: ["calls"],
    cases: casesFor<Reply>(
      {
        "200 with HTML": htmlPage(200),
        "502 with HTML": htmlPage(502),
        "200 with no body": body(200, "application/json", ""),
        "200 with other JSON": json(200, { result: saying("Hello") }),
        "200 with null": json(200, null),
        ...LOST_REPLIES,
      },
      (s, reply, name) => expectErrorFor(s, reply, name),
    ),
  },
  {
    id: "call.unknown-fields",
    about: ["calls"],
    cases: {
      async "in a result"(s) {
        const reply = (request: Request) =>
          json(200, { trace: [1], ok: true, result: resultOf(request, { ...saying("Hello"), cost: {} }) });
        expectResult(await answerCall(s, reply, "a result with unknown fields"), saying("Hello"));
      },
      "in an error": { reliesOn: ["call.error-code"], story: refusing(400, "invalid_args", { issues: [{}] }) },
    },
  },
  {
    id: "call.whole-result",
    about: ["calls"],
    reliesOn: ["call.unknown-fields"],
    cases: { "an unknown field": answering({ toolCallId: "run", usage: { tokens: 7 } }) },
  },
  {
    id: "call.cancel",
    about: ["calls"],
    needs: "cancel",
    cases: casesFor({ "the first of two calls": 0, "the second of two calls": -1 }, async (s, index) => {
      const held = await holdTwoCalls(s);
      const ids = held.map(({ call, request }) => request.fields.invokeId ?? `assigned-to-${call.ref}`);
      if (new Set(ids).size < ids.length)
        throw new Violation(`Two calls in flight have the same invokeId, ${show(ids[0])}.`);
      // A client that leaves the id to the sidecar learns it from the call's progress.
      s.sidecar.events.push(
        ...ids.map((invokeId) => ({
          name: "tool.progress",
          data: { toolCallId: `run-of-${invokeId}`, invokeId, name: PLAIN_TOOL, partial: {} },
        })),
      );
      const [chosen, invokeId] = [held.at(index), ids.at(index)];
      const cancels = s.sidecar.intercept("cancel", ({ fields, usual }) =>
        fields.invokeId === invokeId ? success({ cancelled: true, invokeId }) : usual,
      );
      s.send({ do: "cancel", ref: chosen?.call.ref ?? "" });
      await s.until(() => cancels.requests.length, "The client sent no /cancel, so pi would go on with the call.");
      for (const { request } of held) request.answer(request === chosen?.request ? refusal("cancelled") : undefined);
      await plainCall(s);
      await s.settle();
      cancels.stop();
      const stray = cancels.requests.find(({ fields }) => fields.invokeId !== invokeId);
      if (!stray) return;
      const expected = chosen?.request.fields.invokeId ? show(invokeId) : "an invokeId that the call was sent with";
      throw new Violation("The client sent /cancel with another invokeId than the call's.", {
        expected,
        actual: show(stray.fields.invokeId),
      });
    }),
  },
  {
    id: "call.new-address",
    about: ["calls"],
    needs: "discovery",
    reliesOn: ["resume.new-address", "call.no-envelope", "call.error-code"],
    cases: casesFor(MOVES, async (s, move, name) => {
      await plainCall(s);
      await move(s);
      // A client may learn of the move from a call that fails, or by polling the file.
      const elapsed = s.time.stopwatch();
      for (let tries = 0; tries < 3 || elapsed() < ALLOWED.reconnect + s.options.timeoutMs; tries++) {
        if (!(await endingOf(s, startCall(s), "a restart")).error) return;
        await s.pause(Math.min(100 * tries, 1000));
      }
      throw new Violation(`Calls still fail after a restart with ${name}.`);
    }),
  },
];
