import { applyEvent } from "../../../specs/conversation/index.ts";
import { type FaultyReducer, onEvent, replacing } from "./fault.ts";

const textWithout = (field: string, value: unknown) =>
  JSON.stringify(value, (key, inner) => (key === field ? undefined : inner));

export const upsertFaults: FaultyReducer[] = [
  {
    fault: "merges a turn into the old one",
    breaks: ["upsert.turn"],
    module: replacing((old, turn) => ({ ...old, ...turn })),
  },
  {
    fault: "skips a turn whose parts are unchanged",
    breaks: ["model.agrees"],
    module: replacing((old, turn) => (JSON.stringify(old.parts) === JSON.stringify(turn.parts) ? old : turn)),
  },
  ...["status", "progress", "errorText", "input", "quote"].map(
    (field): FaultyReducer => ({
      fault: `takes a turn for unchanged when only a ${field} in it differs`,
      breaks: ["upsert.turn"],
      module: replacing((old, turn) => (textWithout(field, old) === textWithout(field, turn) ? old : turn)),
    }),
  ),
  {
    fault: "never lets a finished hook start again",
    breaks: ["upsert.notice"],
    module: onEvent((state, event) => {
      if (event.kind !== "notice" || event.notice.kind !== "hook" || event.notice.status !== "started") return;
      const old = state.notices.find(({ id }) => id === event.notice.id);
      return old?.kind === "hook" && old.status === "response" && state;
    }),
  },
  {
    fault: "adds the parts of a known turn to the old ones",
    breaks: ["upsert.twice", "upsert.replay", "upsert.resume"],
    module: replacing((old, turn) => ({ ...turn, parts: [...old.parts, ...turn.parts] })),
  },
  {
    fault: "appends every notice",
    breaks: ["upsert.notice", "upsert.unique-ids"],
    module: onEvent(
      (state, event) => event.kind === "notice" && { ...state, notices: [...state.notices, event.notice] },
    ),
  },
  {
    fault: "keys turns in a plain object",
    breaks: ["upsert.unique-ids"],
    module: onEvent((state, event) => event.kind === "turn" && event.turn.id in {} && state),
  },
  {
    fault: "merges snapshots",
    breaks: ["replace.snapshot"],
    module: onEvent(
      (state, event) => event.kind === "snapshot" && { ...state, snapshot: { ...state.snapshot, ...event.snapshot } },
    ),
  },
  {
    fault: "keeps the first result",
    breaks: ["replace.result"],
    module: onEvent((state, event) => event.kind === "result" && !!state.result && state),
  },
  {
    fault: "clears the result when a turn arrives",
    breaks: ["separation.own-field"],
    module: onEvent((state, event) => event.kind === "turn" && { ...applyEvent(state, event), result: undefined }),
  },
  {
    fault: "hides synthetic turns",
    breaks: ["model.agrees"],
    module: onEvent((state, event) => event.kind === "turn" && event.turn.origin.kind === "synthetic" && state),
  },
  {
    fault: "keeps the last 10,000 notices",
    breaks: ["model.large-state"],
    module: onEvent((state, event) => {
      const next = applyEvent(state, event);
      return { ...next, notices: next.notices.slice(-10_000) };
    }),
  },
  {
    fault: "starts with a result",
    breaks: ["view.empty"],
    module: { applyEvent, emptyViewState: () => ({ turns: [], notices: [], result: { subtype: "success" } }) },
  },
  {
    fault: "writes null for no snapshot",
    breaks: ["view.absent-fields"],
    module: { applyEvent, emptyViewState: () => JSON.parse('{"turns":[],"notices":[],"snapshot":null}') },
  },
];
