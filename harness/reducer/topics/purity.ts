import type { AdapterEmit, ViewState } from "../../../specs/conversation/index.ts";
import { copyOf, deepFreeze } from "../data.ts";
import { emitLog, eventLog } from "../generators/logs.ts";
import { type Log, law, type ReducerWith, startLive, startState } from "../law.ts";
import { showEvents, showState } from "../notation.ts";
import { expectSame, violation } from "../violation.ts";

/** Purity asks the same of any function from a state and an event to a state: of `applyEvent` and `applyEmit` alike. */
interface Stepper<State extends object> {
  name: string;
  start(): State;
  step(state: State, event: AdapterEmit): State;
}

function expectInputsKept<State extends object>({ name, start, step }: Stepper<State>, events: Log): void {
  const given = copyOf(events);
  const history: { state: State; copy: State }[] = [];
  let state = start();
  for (const event of given) {
    history.push({ state, copy: copyOf(state) });
    state = step(state, event);
  }
  for (const { state, copy } of history) expectSame(`${name} changed a state that it was given.`, copy, state);
  for (const [index, event] of given.entries()) {
    expectSame(`${name} changed an event that it was given.`, { event: events[index] }, { event });
  }
  // This finds a change that is undone before the function returns: in strict code, it throws.
  given.reduce((state, event) => step(deepFreeze(state), deepFreeze(event)), copyOf(start()));
}

function expectRepeatableSteps<State extends object>({ name, start, step }: Stepper<State>, events: Log): void {
  const given = copyOf(events);
  const steps: { before: State; event: AdapterEmit; after: State }[] = [];
  let before = start();
  for (const event of given) {
    const after = step(before, event);
    steps.push({ before, event, after: copyOf(after) });
    before = after;
  }
  for (const { before, event, after } of steps) {
    const detour = given.at(-1) ?? event;
    const message = () => `${name} gave another result when given an earlier state again, with ${showEvents([event])}.`;
    const branch = copyOf(step(before, detour));
    expectSame(message, after, copyOf(step(before, event)));
    expectSame(`${name} treats a state that it has seen unlike a copy.`, copyOf(step(copyOf(before), detour)), branch);
  }
}

function expectRestorable<State extends object>({ start, step }: Stepper<State>, events: Log): void {
  const unbroken = copyOf(copyOf(events).reduce(step, start()));
  const restored = copyOf(events).reduce((state, event) => step(copyOf(state), event), start());
  expectSame("Saving the state as JSON between events changed the outcome.", unbroken, copyOf(restored));
}

function stepper(reducer: ReducerWith<"applyEvent">): Stepper<ViewState> {
  return { name: "applyEvent", start: () => startState(reducer), step: reducer.applyEvent };
}

export const purityLaws = [
  law({
    id: "purity.inputs",
    needs: "applyEvent",
    logs: eventLog,
    effort: 1.5,
    holds: (reducer, events) => expectInputsKept(stepper(reducer), events),
  }),
  law({
    id: "purity.repeatable",
    logs: eventLog,
    effort: 0.5,
    async holds(reducer, events) {
      const first = copyOf(await reducer.fold(events));
      await reducer.fold(events.toReversed());
      expectSame("The same log gave another state the second time.", first, copyOf(await reducer.fold(events)));
      const { applyEvent } = reducer;
      if (applyEvent) expectRepeatableSteps(stepper({ ...reducer, applyEvent }), events);
    },
  }),
  law({
    id: "purity.restored",
    needs: "applyEvent",
    logs: eventLog,
    effort: 0.5,
    holds: (reducer, events) => expectRestorable(stepper(reducer), events),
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
  law({
    id: "live.pure",
    needs: "applyEmit",
    logs: emitLog,
    effort: 0.7,
    holds(reducer, events) {
      const stepper = { name: "applyEmit", start: () => startLive(reducer), step: reducer.applyEmit };
      expectInputsKept(stepper, events);
      expectRepeatableSteps(stepper, events);
      expectRestorable(stepper, events);
    },
  }),
];
