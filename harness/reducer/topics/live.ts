import type { AdapterEmit, LiveState, StreamPreview } from "../../../specs/conversation/index.ts";
import { copyOf } from "../data.ts";
import { emitLog } from "../generators/logs.ts";
import { longLog } from "../generators/long-log.ts";
import {
  type Log,
  law,
  type Reducer,
  type ReducerFunctions,
  startState,
  viewOf,
  wholeOf,
  withoutPreviews,
} from "../law.ts";
import { modelPreviews } from "../model.ts";
import { expectSame } from "../violation.ts";
import { expectInputsKept, expectRepeatableSteps, expectRestorable } from "./pure-steps.ts";

type LiveReducer = Reducer & Pick<ReducerFunctions, "applyEmit">;

function startLive(reducer: Reducer): LiveState {
  return reducer.emptyLiveState?.() ?? { view: startState(reducer), previews: [] };
}

/** The format leaves the order of previews open. */
function inIdOrder(previews: StreamPreview[]): Pick<LiveState, "previews"> {
  return {
    previews: previews.toSorted((a, b) => Number(a.messageId > b.messageId) - Number(a.messageId < b.messageId)),
  };
}

function expectPreviews(reducer: LiveReducer, events: Log, covers: (emit: AdapterEmit) => boolean, message: string) {
  events.reduce((before, emit, index) => {
    const expected = modelPreviews(copyOf(before.previews), emit);
    const after = reducer.applyEmit(before, copyOf(emit));
    if (covers(emit)) expectSame(message, inIdOrder(expected), inIdOrder(after.previews), events.slice(0, index + 1));
    return after;
  }, startLive(reducer));
}

const manyPreviews: Log = Array.from({ length: 130 }, (_, index) => ({
  kind: "preview",
  preview: { messageId: `m${index}`, parentToolUseId: null, blocks: [{ index: 0, kind: "text", text: "x" }] },
}));

export const liveLaws = [
  law({
    id: "live.empty",
    needs: "emptyLiveState",
    example: [],
    holds({ emptyLiveState }) {
      const { view, previews } = emptyLiveState();
      const expected = { view: { turns: [], notices: [] }, previews: [] };
      expectSame("The empty live state is not empty.", expected, { view: viewOf(view), previews });
    },
  }),
  law({
    id: "live.view",
    needs: "applyEmit",
    logs: emitLog,
    long: longLog,
    async holds(reducer, events) {
      const viewAfter = (log: Log) => wholeOf(copyOf(log).reduce(reducer.applyEmit, startLive(reducer)).view);
      const durable = withoutPreviews(events);
      const view = viewAfter(events);
      expectSame("The view is not the fold of the events alone.", viewOf(await reducer.fold(durable)), viewOf(view));
      if (durable.length < events.length) expectSame("A preview changed the view.", viewAfter(durable), view);
    },
  }),
  law({
    id: "live.keyed",
    needs: "applyEmit",
    logs: emitLog,
    example: manyPreviews,
    holds: (reducer, events) =>
      expectPreviews(reducer, events, ({ kind }) => kind === "preview", "The last preview left the wrong previews."),
  }),
  law({
    id: "live.cleared",
    needs: "applyEmit",
    logs: emitLog,
    effort: 4,
    holds: (reducer, events) =>
      expectPreviews(reducer, events, ({ kind }) => kind !== "preview", "The last event left the wrong previews."),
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
