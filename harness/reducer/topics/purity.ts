import type { ViewState } from "../../../specs/conversation/index.ts";
import { copyOf } from "../data.ts";
import { eventLog } from "../generators/logs.ts";
import { law, type Reducer, type ReducerFunctions, startState } from "../law.ts";
import { showState } from "../notation.ts";
import { expectSame, violation } from "../violation.ts";
import { expectInputsKept, expectRepeatableSteps, expectRestorable, type Stepper } from "./pure-steps.ts";

function stepper(reducer: Reducer, step: ReducerFunctions["applyEvent"]): Stepper<ViewState> {
  return { name: "applyEvent", start: () => startState(reducer), step };
}

export const purityLaws = [
  law({
    id: "purity.inputs",
    needs: "applyEvent",
    logs: eventLog,
    effort: 1.5,
    holds: (reducer, events) => expectInputsKept(stepper(reducer, reducer.applyEvent), events),
  }),
  law({
    id: "purity.repeatable",
    logs: eventLog,
    effort: 0.5,
    async holds(reducer, events) {
      const first = copyOf(await reducer.fold(events));
      await reducer.fold(events.toReversed());
      expectSame("The same log gave another state the second time.", first, copyOf(await reducer.fold(events)));
      if (reducer.applyEvent) expectRepeatableSteps(stepper(reducer, reducer.applyEvent), events);
    },
  }),
  law({
    id: "purity.restored",
    needs: "applyEvent",
    logs: eventLog,
    effort: 0.5,
    holds: (reducer, events) => expectRestorable(stepper(reducer, reducer.applyEvent), events),
  }),
  law({
    id: "purity.identity",
    needs: "applyEvent",
    logs: eventLog,
    effort: 0.5,
    holds(reducer, events) {
      copyOf(events).reduce((before, event) => {
        const untouched = before.turns.filter(({ id }) => event.kind !== "turn" || id !== event.turn.id);
        const after = reducer.applyEvent(before, event);
        const turns = untouched.filter(
          (turn) => after.turns.some(({ id }) => id === turn.id) && !after.turns.includes(turn),
        );
        if (turns.length === 0) return after;
        const shown = showState({ turns });
        throw violation({
          message: "An event copied turns that it did not touch.",
          expected: `the same object for ${shown}`,
          actual: `a new object for ${shown}`,
        });
      }, startState(reducer));
    },
  }),
];
