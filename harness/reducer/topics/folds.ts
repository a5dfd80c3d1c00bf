// The state of a whole log: of none, against the model, and from `applyEvents`.

import fc from "fast-check";
import type { ViewState } from "../../../specs/conversation/index.ts";
import { copyOf, deepFreeze } from "../data.ts";
import { asEvent } from "../generators/events.ts";
import { fieldChanges } from "../generators/field-changes.ts";
import { eventLog, turnLog } from "../generators/logs.ts";
import { longLog } from "../generators/long-log.ts";
import { type Log, law, type Reducer, startState, viewOf } from "../law.ts";
import { modelFold } from "../model.ts";
import { plainNotice, plainSnapshot, plainTurn } from "../plain.ts";
import { expectSame } from "../violation.ts";

const LARGE = 12_000;

async function agrees({ fold }: Reducer, events: Log): Promise<void> {
  expectSame("The state is not the one that the rules give.", modelFold(events), viewOf(await fold(events)));
}

function largeState(): ViewState {
  const indexes = [...Array(LARGE).keys()];
  return {
    turns: indexes.map((index) => plainTurn(`t${index}`, index)),
    notices: indexes.map((index) => plainNotice(`n${index}`)),
  };
}

export const foldLaws = [
  law({
    id: "view.empty",
    needs: "emptyViewState",
    alsoPrograms: true,
    example: [],
    async holds({ fold }) {
      expectSame("The empty state is not empty.", { turns: [], notices: [] }, viewOf(await fold([])));
    },
  }),
  law({
    id: "view.absent-fields",
    logs: eventLog,
    effort: 0.2,
    async holds({ fold }, events) {
      const { snapshot, result } = await fold(events);
      const expected = { snapshot: snapshot ?? undefined, result: result ?? undefined };
      expectSame("An absent field is null, which the schema does not allow.", expected, { snapshot, result });
    },
  }),
  law({ id: "model.agrees", logs: fc.oneof({ weight: 3, arbitrary: eventLog }, turnLog), effort: 10, holds: agrees }),
  law({ id: "model.long-log", long: longLog, holds: agrees }),
  law({
    id: "model.large-state",
    needs: "applyEvent",
    example: [
      asEvent(plainTurn("early", 0.5)),
      asEvent(plainTurn("t2", 2 * LARGE)),
      asEvent(plainTurn("late", LARGE)),
      asEvent(plainTurn("last")),
      { kind: "snapshot", snapshot: plainSnapshot() },
      { kind: "result", result: { subtype: "success" } },
      { kind: "notice", notice: plainNotice("new") },
      { kind: "notice", notice: { ...plainNotice("n0"), at: "2026-01-02T00:00:00.000Z" } },
    ],
    holds(reducer, events) {
      const [original, given] = [largeState(), { ...startState(reducer), ...largeState() }];
      const actual = viewOf(copyOf(events).reduce(reducer.applyEvent, given));
      expectSame(`The rules broke in a state of ${LARGE} turns and notices.`, modelFold(events, original), actual);
      for (const event of copyOf(events)) reducer.applyEvent(given, event);
      expectSame(`applyEvent changed a state of ${LARGE} turns and notices.`, original, viewOf(given));
    },
  }),
  law({
    id: "batch.agrees",
    needs: "applyEvents",
    logs: fc.oneof(eventLog, turnLog),
    effort: 3,
    sweep: () => (["turn", "notice", "snapshot", "result"] as const).flatMap(fieldChanges),
    long: longLog,
    async holds({ fold, applyEvents }, events) {
      const message = "applyEvents differs from applyEvent, one event at a time.";
      expectSame(message, viewOf(await fold(events)), viewOf(applyEvents(copyOf(events))));
    },
  }),
  law({
    id: "batch.pure",
    needs: "applyEvents",
    logs: eventLog,
    effort: 0.5,
    example: longLog(140, 1),
    holds({ applyEvents }, events) {
      const expected = copyOf(applyEvents(copyOf(events)));
      const log = copyOf(events.slice(0, -1));
      const earlier = applyEvents(log);
      const earlierCopy = copyOf(earlier);
      log.push(...copyOf(events.slice(-1)));
      expectSame("applyEvents remembers an array that has since grown.", expected, copyOf(applyEvents(log)));
      expectSame("applyEvents changed its log.", { log: events }, { log });
      expectSame("applyEvents changed a state that it returned earlier.", earlierCopy, earlier);
      applyEvents(deepFreeze(log));
    },
  }),
];
