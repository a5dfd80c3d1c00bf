import { type AdapterEmit, applyEvent, applyEvents, type ViewState } from "../../../specs/conversation/index.ts";
import { type FaultyReducer, onEvent } from "./fault.ts";

const applied = new WeakSet<AdapterEmit>();
const ownStates = new WeakSet<ViewState>();
const folds = new WeakMap<object, ViewState>();

export const impureFaults: FaultyReducer[] = [
  {
    fault: "changes the state in place",
    breaks: ["purity.inputs"],
    module: onEvent((state, event) => Object.assign(state, applyEvent(state, event))),
  },
  {
    fault: "empties the parts of the turn that it replaces",
    breaks: ["purity.inputs"],
    module: onEvent((state, event) => {
      if (event.kind === "turn") state.turns.find(({ id }) => id === event.turn.id)?.parts.splice(0);
      return undefined;
    }),
  },
  {
    fault: "skips an event object that it has seen",
    breaks: ["purity.repeatable"],
    module: onEvent((state, event) => (applied.has(event) ? state : void applied.add(event))),
  },
  {
    fault: "knows the ids only of states that it made",
    breaks: ["purity.restored"],
    module: onEvent((state, event) => {
      const blind = event.kind === "turn" && !ownStates.has(state);
      const next = blind ? { ...state, turns: [...state.turns, event.turn] } : applyEvent(state, event);
      ownStates.add(next);
      return next;
    }),
  },
  {
    fault: "copies the whole state",
    breaks: ["purity.identity"],
    module: onEvent((state, event) => structuredClone(applyEvent(state, event))),
  },
  {
    fault: "sorts at the end of applyEvents",
    breaks: ["batch.agrees"],
    module: {
      applyEvent,
      applyEvents(events) {
        const state = applyEvents(events);
        if (state.turns.every(({ seq }) => seq !== undefined))
          state.turns.sort((a, b) => Number(a.seq) - Number(b.seq));
        return state;
      },
    },
  },
  {
    fault: "caches applyEvents by the array",
    breaks: ["batch.pure"],
    module: {
      applyEvent,
      applyEvents(events) {
        const state = folds.get(events) ?? applyEvents(events);
        folds.set(events, state);
        return state;
      },
    },
  },
];
