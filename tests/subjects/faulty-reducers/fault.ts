import type { AdapterEmit, LiveState, Turn, ViewState } from "../../../specs/conversation/index.ts";
import * as correct from "../../../specs/conversation/index.ts";

export interface FaultyReducer {
  fault: string;
  /** The laws that must catch it. Others may too. */
  breaks: string[];
  module: Partial<typeof correct>;
}

/** A module whose `applyEvent` is right wherever `wrong` gives nothing. */
export function onEvent(wrong: (state: ViewState, event: AdapterEmit) => ViewState | false | undefined) {
  return {
    applyEvent: (state: ViewState, event: AdapterEmit) => wrong(state, event) || correct.applyEvent(state, event),
  };
}

/** A module that puts a turn with a new id at the index that `place` gives, or last for -1. */
export function placing(place: (turns: Turn[], turn: Turn) => number) {
  return onEvent((state, event) => {
    if (event.kind !== "turn" || state.turns.some(({ id }) => id === event.turn.id)) return undefined;
    const index = place(state.turns, event.turn);
    return { ...state, turns: state.turns.toSpliced(index < 0 ? state.turns.length : index, 0, event.turn) };
  });
}

/** A module that puts a new turn before the first whose seq `isGreater` than its own. */
export function comparing(isGreater: (other: number, own: number) => boolean) {
  return placing((turns, { seq }) =>
    turns.findIndex((other) => seq !== undefined && other.seq !== undefined && isGreater(other.seq, seq)),
  );
}

/** A module in which a turn with a known id leaves what `replace` gives. */
export function replacing(replace: (old: Turn, turn: Turn) => Turn) {
  return onEvent(
    (state, event) =>
      event.kind === "turn" &&
      state.turns.some(({ id }) => id === event.turn.id) && {
        ...state,
        turns: state.turns.map((old) => (old.id === event.turn.id ? replace(old, event.turn) : old)),
      },
  );
}

/** A correct module whose `applyEmit` is right wherever `wrong` gives nothing. */
export function onEmit(wrong: (live: LiveState, emit: AdapterEmit) => LiveState | false | undefined) {
  return {
    ...correct,
    applyEmit: (live: LiveState, emit: AdapterEmit) => wrong(live, emit) || correct.applyEmit(live, emit),
  };
}
