import type { Arbitrary } from "fast-check";
import type { AdapterEmit, LiveState, ViewState } from "../../specs/conversation/index.ts";
import { modelFold } from "./model.ts";
import { expectSame } from "./violation.ts";

export type Log = AdapterEmit[];

/** What a module may export. */
export interface ReducerFunctions {
  applyEvent(state: ViewState, event: AdapterEmit): ViewState;
  emptyViewState(): ViewState;
  applyEvents(events: Log): ViewState;
  applyEmit(live: LiveState, emit: AdapterEmit): LiveState;
  emptyLiveState(): LiveState;
}
export type ExportName = keyof ReducerFunctions;

/** A reducer as the laws see it. A throw, or a result that is no state, has become a `Violation`. */
export interface Reducer extends Partial<ReducerFunctions> {
  /** The state of a log, which it leaves alone. This is all that a program offers. */
  fold(events: Log): Promise<ViewState>;
}
export type ReducerWith<Name extends ExportName> = Reducer & Pick<ReducerFunctions, Name>;

export interface Law<Needs extends ExportName = ExportName> {
  id: string;
  /** The export without which it cannot run on a module. */
  needs?: Needs;
  /** Whether it has a meaning for a program, in spite of `needs`. */
  alsoPrograms?: boolean;
  /** Random logs to try. */
  logs?: Arbitrary<Log>;
  /** Its number of random logs, as a multiple of `--runs`. */
  effort?: number;
  /** Logs to try in every run, after the random ones. */
  sweep?(): Log[];
  /** One log to try in every run. It is not shrunk. */
  example?: Log;
  /** Makes a log of a given size, to try at ever greater sizes. */
  long?(size: number, seed: number): Log;
  /** Throws a `Violation` if the law is broken. It must be true of any log at all, as shrinking may make any. */
  holds(reducer: ReducerWith<Needs>, events: Log): void | Promise<void>;
}

/** Lets a law's body use the export that it needs. */
export function law<Needs extends ExportName = never>(definition: Law<Needs>): Law {
  return definition;
}

export function startState(reducer: Reducer): ViewState {
  return reducer.emptyViewState?.() ?? { turns: [], notices: [] };
}

export function startLive(reducer: Reducer): LiveState {
  return reducer.emptyLiveState?.() ?? { view: startState(reducer), previews: [] };
}

export function withoutPreviews(events: Log): Log {
  return events.filter(({ kind }) => kind !== "preview");
}

/** The four fields of the contract. A reducer may keep others, if no event changes them. */
export function viewOf({ snapshot, turns, notices, result }: ViewState): ViewState {
  return { snapshot: snapshot ?? undefined, turns, notices, result: result ?? undefined };
}

/** A whole state, with a `null` snapshot or result read as absent. */
export function wholeOf(state: ViewState): ViewState {
  return { ...state, ...viewOf(state) };
}

interface StepRule extends Pick<Law, "id" | "logs" | "sweep"> {
  /** Whether the rule speaks of this event in this state. */
  covers(event: AdapterEmit, before: ViewState): boolean;
  field: keyof ViewState;
  message: string;
}

/**
 * A law on what the last event of a log does to one field. It starts from the reducer's own state before that event,
 * so it is not blamed for an earlier mistake.
 */
export function lastStepLaw({ covers, field, message, ...logSources }: StepRule): Law {
  return law({
    ...logSources,
    async holds({ fold }, events) {
      const last = events.at(-1);
      const before = viewOf(await fold(events.slice(0, -1)));
      if (!last || !covers(last, before)) return;
      const after = viewOf(await fold(events));
      expectSame(message, { [field]: modelFold([last], before)[field] }, { [field]: after[field] });
    },
  });
}
