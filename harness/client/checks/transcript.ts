import fc from "fast-check";
import type { AdapterEmit, Part, StreamEvent } from "../../../specs/conversation/index.ts";
import { eventLog } from "../../reducer/generators/logs.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import type { Break } from "../sidecar/feed.ts";
import { bytesOf, FORM_NAMES, nameOf } from "../sidecar/forms.ts";
import { BREAK_NAMES, refuseConnections, SERVER_ERRORS } from "../steps/breaks.ts";
import {
  emit,
  exchanges,
  expectFold,
  expectToFoldAfter,
  frameOf,
  hasFold,
  preview,
  toolTurn,
  turn,
} from "../steps/conversation.ts";
import type { Session } from "../steps/session.ts";
import { AWKWARD_TEXTS, textOf } from "../steps/values.ts";
import { type Check, fromStart, type Story } from "./check.ts";

const AT = "2026-01-01T00:00:00.000Z";
const LONG_HISTORY = 120;
const OTHER_PARTS: Part[] = [
  { type: "reasoning", text: "", redacted: true },
  { type: "data", name: "acme", data: { count: 1 } },
];
const NOT_ASKED = "The client did not ask for the conversation.";

/** The last turn is new, so a view that was right before does not pass for the fold. */
const after =
  (what: string, emits: (s: Session) => AdapterEmit[]): Story =>
  async (s) => {
    emit(s, ...emits(s), turn(s));
    await expectFold(s, `after ${what}`);
  };

function compacted(trigger: string): StreamEvent {
  return { kind: "notice", notice: { id: "notice", kind: "compact", at: AT, metadata: { trigger } } };
}

function snapshot(more: object): StreamEvent {
  const lists = { tools: [], mcpServers: [], plugins: [], skills: [], slashCommands: [], agents: [] };
  return { kind: "snapshot", snapshot: { sessionId: "session", ...lists, updatedAt: AT, ...more } };
}

/** Its first event is a new version of the newest turn. */
function storeSome(s: Session): void {
  emit(s, turn(s, { id: s.live.view.turns.at(-1)?.id ?? "" }), turn(s), turn(s));
}

/** Fails the next request for the history, and that for the stream. */
async function failNextAsk(s: Session, cause: () => unknown): Promise<void> {
  const failures = (["conversation", "history"] as const).map((route) =>
    s.sidecar.intercept(route, SERVER_ERRORS[503], 1),
  );
  const failed = () => failures.flatMap(({ requests }) => requests).length;
  cause();
  await s.until(() => failed() > 0 || hasFold(s), NOT_ASKED);
  await s.until(() => failed() > 1 || hasFold(s), "The client did not get the conversation after a 5xx.");
  await expectFold(s, "after a 5xx");
  for (const { stop } of failures) stop();
  await expectToFoldAfter(s, "a 5xx");
}

/** The preview is seen, if the page shows previews, before what must take it away. */
const previewUntil =
  (what: string, end: (s: Session, id: string) => AdapterEmit): Story =>
  async (s) => {
    const id = `message-${s.unique()}`;
    for (const more of ["", ", and more"]) {
      emit(s, preview(s, id, s.sidecar.marks.next("preview") + more));
      await expectFold(s, more ? "after a second frame of a preview" : "after a preview");
    }
    emit(s, end(s, id));
    await expectToFoldAfter(s, what);
  };

async function storeWhileAway(s: Session, how: Break): Promise<void> {
  s.sidecar.conversation.break(how);
  storeSome(s);
  await expectToFoldAfter(s, BREAK_NAMES[how]);
}

export const TRANSCRIPT_CHECKS: Check[] = [
  {
    id: "transcript.fold",
    about: ["conversation"],
    cases: {
      "new turns": after("new turns", (s) => [turn(s)]),
      "new versions": after("new versions", (s) => [
        ...[turn(s, { id: "a", meta: { model: "first" } }), turn(s), turn(s, { id: "a" })],
        ...[compacted("first"), compacted("second"), snapshot({ model: "first" }), snapshot({})],
        { kind: "result", result: { subtype: "error_max_turns", cost: 1 } },
        { kind: "result", result: { subtype: "success" } },
      ]),
      repeats: after("an event that came again", (s) => {
        const first = turn(s, { id: "b" });
        return [first, first, turn(s, { id: "b" }), first];
      }),
      "late turns": after("late turns", (s) =>
        [{ seq: 10 }, { seq: 9 }, {}, { seq: 0 }, { seq: 9.5 }, { seq: 9 }].map((fields) => turn(s, fields)),
      ),
      "other parts": after("turns with other parts than text", (s) =>
        [OTHER_PARTS, []].map((parts) => turn(s, { parts })),
      ),
      "each form of an event": {
        reliesOn: ["sse.line-endings", "sse.fields", "sse.comments"],
        async story(s) {
          s.sidecar.conversation.send(FORM_NAMES.map((form) => frameOf(s, turn(s), form)));
          await after("events in each form that SSE allows", () => [])(s);
        },
      },
      "a cut inside a character": {
        reliesOn: ["sse.chunks"],
        async story(s) {
          const frame = frameOf(s, turn(s, {}, s.sidecar.marks.next("assistant", "Né 日 ")));
          const bytes = bytesOf(frame);
          const sendRest = s.sidecar.conversation.sendUpTo(bytes, bytes.indexOf("日") + 1, nameOf(frame));
          await s.pause(ALLOWED.moment);
          sendRest();
          await expectFold(s, "after an event that was cut inside a character");
        },
      },
      async "a tool call that ends"(s) {
        await after("a tool call began", () => [toolTurn(s, "card", "running")])(s);
        emit(s, toolTurn(s, "card", "success"));
        await expectFold(s, "after a tool call ended");
      },
      "a long history": fromStart(async (s) => {
        emit(s, ...exchanges(s, LONG_HISTORY / 2));
        s.follow();
        await expectToFoldAfter(s, `a history of ${LONG_HISTORY} turns`);
      }),
      // A page is free in how it draws what these hold.
      "a random log": {
        needs: "library",
        story: after("a random log", (s) =>
          JSON.parse(JSON.stringify(fc.sample(eventLog, { seed: s.options.seed, numRuns: 5 }).flat())),
        ),
      },
      "a large turn": {
        needs: "library",
        reliesOn: ["sse.large", "sse.chunks", "sse.payloads"],
        story: after("a large turn", (s) => [turn(s, {}, AWKWARD_TEXTS.join("") + textOf(300_000))]),
      },
    },
  },
  {
    id: "transcript.previews",
    about: ["conversation"],
    cases: {
      "before their turn": previewUntil("previews and their turn", (s, id) => turn(s, { meta: { apiMessageId: id } })),
      withdrawn: previewUntil("previews and one with no blocks", (s, id) => preview(s, id, "")),
      "before a result": previewUntil("previews and a result", () => ({
        kind: "result",
        result: { subtype: "error_during_execution" },
      })),
      "before a break": {
        reliesOn: ["transcript.breaks", "reconnect.ended"],
        story: previewUntil("previews whose turn came during a break", (s, id) => {
          s.sidecar.conversation.break("end");
          return turn(s, { meta: { apiMessageId: id } });
        }),
      },
      "left open": after("previews that no turn replaced", (s) => [
        preview(s, "late"),
        preview(s, "open"),
        turn(s, { meta: { apiMessageId: "late" } }),
        preview(s, "late"),
      ]),
    },
  },
  {
    id: "transcript.breaks",
    about: ["conversation"],
    reliesOn: ["transcript.fold"],
    cases: {
      "between the history and the stream": fromStart(async (s) => {
        emit(s, turn(s));
        const held = s.sidecar.intercept("conversation");
        s.follow();
        await s.until(
          () => s.sidecar.requestsTo("conversation").length || s.sidecar.requestsTo("history").length,
          NOT_ASKED,
        );
        await s.within(ALLOWED.moment, () => held.requests.length);
        storeSome(s);
        held.release();
        await expectToFoldAfter(s, "events between the history and the stream");
      }),
      "a proper end": { reliesOn: ["reconnect.ended"], story: (s) => storeWhileAway(s, "end") },
      "a reset": { reliesOn: ["reconnect.reset"], story: (s) => storeWhileAway(s, "reset") },
      "a refused connection": {
        reliesOn: ["reconnect.reset", "reconnect.refused"],
        async story(s) {
          await refuseConnections(s, () => storeSome(s));
          await expectToFoldAfter(s, "refused connections");
        },
      },
      "a 5xx": {
        reliesOn: ["reconnect.ended", "reconnect.server-error"],
        story: (s) =>
          failNextAsk(s, () => {
            s.sidecar.conversation.break("end");
            storeSome(s);
          }),
      },
      "a 5xx at the start": fromStart(
        (s) => {
          emit(s, turn(s));
          return failNextAsk(s, () => s.follow());
        },
        { reliesOn: ["reconnect.server-error"] },
      ),
      "during a read of the history": fromStart(async (s) => {
        emit(s, turn(s));
        const held = s.sidecar.intercept("history", undefined, 1);
        s.follow();
        await s.until(() => s.sidecar.requestsTo("history").length || s.sidecar.conversation.opened, NOT_ASKED);
        await s.settle();
        storeSome(s);
        const wasOvertaken = (await s.within(ALLOWED.moment, () => hasFold(s))) && held.requests.length > 0;
        held.release();
        if (wasOvertaken) await s.within(ALLOWED.prompt, () => !hasFold(s));
        await expectToFoldAfter(s, "events during a read of the history");
      }),
    },
  },
];
