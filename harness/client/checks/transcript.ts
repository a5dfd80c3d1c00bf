import fc from "fast-check";
import type { AdapterEmit, StreamEvent } from "../../../specs/conversation/index.ts";
import { eventLog } from "../../reducer/generators/logs.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import type { Break } from "../sidecar/feed.ts";
import { BREAK_NAMES, refuseConnections, SERVER_ERRORS } from "../steps/breaks.ts";
import { emit, expectFold, hasFold, preview, turn } from "../steps/conversation.ts";
import type { Session } from "../steps/session.ts";
import { AWKWARD_TEXTS, textOf } from "../steps/values.ts";
import { type Check, fromStart, type Story } from "./check.ts";

const AT = "2026-01-01T00:00:00.000Z";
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

function storeSome(s: Session): void {
  emit(s, turn(s, { id: "revised" }), turn(s), turn(s));
}

async function storeWhileAway(s: Session, how: Break): Promise<void> {
  s.sidecar.conversation.break(how);
  storeSome(s);
  await expectFold(s, `after ${BREAK_NAMES[how]}`);
}

export const TRANSCRIPT_CHECKS: Check[] = [
  {
    id: "transcript.fold",
    about: "conversation",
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
      "a random log": after("a random log", (s) =>
        JSON.parse(JSON.stringify(fc.sample(eventLog, { seed: s.options.seed, numRuns: 5 }).flat())),
      ),
      "a large turn": {
        reliesOn: ["sse.large", "sse.chunks", "sse.payloads"],
        story: after("a large turn", (s) => [turn(s, {}, AWKWARD_TEXTS.join("") + textOf(300_000))]),
      },
    },
  },
  {
    id: "transcript.previews",
    about: "conversation",
    cases: {
      "before their turn": after("previews and their turn", (s) => [
        preview("m1", "Hel"),
        preview("m1", "Hello"),
        turn(s, { meta: { apiMessageId: "m1" } }),
      ]),
      "left open": after("previews that no turn replaced", () => [preview("m1", "Late"), preview("m2", "Never ends")]),
      "before a break": {
        reliesOn: ["transcript.breaks", "reconnect.ended"],
        story(s) {
          emit(s, turn(s), preview("m3", "One"), preview("m3", "One two"));
          return storeWhileAway(s, "end");
        },
      },
    },
  },
  {
    id: "transcript.breaks",
    about: "conversation",
    reliesOn: ["transcript.fold"],
    cases: {
      "between the history and the stream": fromStart(async (s) => {
        emit(s, turn(s));
        const held = s.sidecar.intercept("conversation");
        s.follow("conversation");
        await s.until(
          () => s.sidecar.requestsTo("conversation").length || s.sidecar.requestsTo("history").length,
          NOT_ASKED,
        );
        await s.within(ALLOWED.moment, () => held.requests.length);
        storeSome(s);
        held.release();
        await expectFold(s, "after events between the history and the stream");
      }),
      "a proper end": { reliesOn: ["reconnect.ended"], story: (s) => storeWhileAway(s, "end") },
      "a reset": { reliesOn: ["reconnect.reset"], story: (s) => storeWhileAway(s, "reset") },
      "a refused connection": {
        reliesOn: ["reconnect.reset", "reconnect.refused"],
        async story(s) {
          await refuseConnections(s, () => storeSome(s));
          await expectFold(s, "after refused connections");
        },
      },
      "a 5xx": {
        reliesOn: ["reconnect.ended", "reconnect.server-error"],
        async story(s) {
          const failures = (["conversation", "history"] as const).map((route) =>
            s.sidecar.intercept(route, SERVER_ERRORS[503], 1),
          );
          const failed = () => failures.flatMap(({ requests }) => requests).length;
          s.sidecar.conversation.break("end");
          storeSome(s);
          await s.until(
            () => failed() > 0 || hasFold(s),
            "The client did not ask for the conversation again after the stream ended.",
          );
          await s.until(() => failed() > 1 || hasFold(s), "The client did not get the conversation after a 5xx.");
          await expectFold(s, "after a 5xx");
        },
      },
      "during a read of the history": fromStart(async (s) => {
        emit(s, turn(s, { id: "revised" }));
        const held = s.sidecar.intercept("history", undefined, 1);
        s.follow("conversation");
        await s.until(() => s.sidecar.requestsTo("history").length || s.sidecar.conversation.opened, NOT_ASKED);
        await s.settle();
        storeSome(s);
        const wasOvertaken = (await s.within(ALLOWED.moment, () => hasFold(s))) && held.requests.length > 0;
        held.release();
        if (wasOvertaken) await s.within(ALLOWED.prompt, () => !hasFold(s));
        await expectFold(s, "after events during a read of the history");
      }),
    },
  },
];
