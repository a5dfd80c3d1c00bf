// What purity asks of any function from a state and an event to a state: of `applyEvent` and `applyEmit` alike.
import type { AdapterEmit } from "../../../specs/conversation/index.ts";
import { copyOf, deepFreeze } from "../data.ts";
import type { Log } from "../law.ts";
import { showEvents } from "../notation.ts";
import { expectSame } from "../violation.ts";

export interface Stepper<State extends object> {
  name: string;
  start(): State;
  step(state: State, event: AdapterEmit): State;
}

export function expectInputsKept<State extends object>({ name, start, step }: Stepper<State>, events: Log): void {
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

export function expectRepeatableSteps<State extends object>({ name, start, step }: Stepper<State>, events: Log): void {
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

export function expectRestorable<State extends object>({ start, step }: Stepper<State>, events: Log): void {
  const unbroken = copyOf(copyOf(events).reduce(step, start()));
  const restored = copyOf(events).reduce((state, event) => step(copyOf(state), event), start());
  expectSame("Saving the state as JSON between events changed the outcome.", unbroken, copyOf(restored));
}
