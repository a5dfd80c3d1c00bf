import fc from "fast-check";
import type { ViewState } from "../../../specs/conversation/index.ts";
import { copyOf } from "../data.ts";
import { asEvent } from "../generators/events.ts";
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

export const modelLaws = [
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
];
