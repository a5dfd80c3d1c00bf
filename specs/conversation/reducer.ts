import type { AdapterEmit, SystemNotice, Turn, ViewState } from "./contract.ts";
import { TurnIndex } from "./turn-index.ts";

export function emptyViewState(): ViewState {
  return { turns: [], notices: [] };
}

/** The state after one more event. A preview, or a frame of any other kind, leaves the state as it is. */
export function applyEvent(state: ViewState, event: AdapterEmit): ViewState {
  switch (event.kind) {
    case "turn":
      return { ...state, turns: withTurn(state.turns, event.turn) };
    case "notice":
      return { ...state, notices: withNotice(state.notices, event.notice) };
    case "snapshot":
      return { ...state, snapshot: event.snapshot };
    case "result":
      return { ...state, result: event.result };
    default:
      return state;
  }
}

/** Gives what `applyEvent` gives over a whole log, in O(n log n) time where that takes O(n²). */
export function applyEvents(events: Iterable<AdapterEmit>): ViewState {
  const turns = new TurnIndex();
  const notices = new Map<string, SystemNotice>();
  let rest = emptyViewState();
  for (const event of events) {
    if (event.kind === "turn") turns.upsert(event.turn);
    else if (event.kind === "notice") notices.set(event.notice.id, event.notice);
    else rest = applyEvent(rest, event);
  }
  return { ...rest, turns: turns.toArray(), notices: [...notices.values()] };
}

function withTurn(turns: Turn[], turn: Turn): Turn[] {
  const known = turns.findIndex(({ id }) => id === turn.id);
  if (known >= 0) return turns.with(known, turn);
  const { seq } = turn;
  const later = seq === undefined ? -1 : turns.findIndex((other) => other.seq !== undefined && other.seq > seq);
  return turns.toSpliced(later < 0 ? turns.length : later, 0, turn);
}

function withNotice(notices: SystemNotice[], notice: SystemNotice): SystemNotice[] {
  const known = notices.findIndex(({ id }) => id === notice.id);
  return known < 0 ? [...notices, notice] : notices.with(known, notice);
}
