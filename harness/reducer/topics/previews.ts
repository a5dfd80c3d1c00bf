// Previews stay out of the durable state, and `applyEmit` keeps them beside it.
import type { AdapterEmit, LiveState, StreamPreview, ViewState } from "../../../specs/conversation/index.ts";
import { copyOf } from "../data.ts";
import { previewEmit } from "../generators/events.ts";
import { emitLog, eventLog, followedBy } from "../generators/logs.ts";
import { longLog } from "../generators/long-log.ts";
import { type Log, law, type Reducer, type ReducerWith, startLive, viewOf, wholeOf, withoutPreviews } from "../law.ts";
import { modelPreviews } from "../model.ts";
import { evidenceIn, expectSame } from "../violation.ts";

/** A preview lies outside the declared type of `applyEvent`, so to refuse one is not to let it in. */
async function unlessRefused(fold: Reducer["fold"], events: Log): Promise<ViewState | undefined> {
  try {
    return await fold(events);
  } catch (error) {
    if (evidenceIn(error).breakdown === "refusal") return undefined;
    throw error;
  }
}

async function expectIsolated(message: string, fold: Reducer["fold"], events: Log): Promise<void> {
  const taken: Log = [];
  const compare = async (actual: ViewState) =>
    expectSame(message, wholeOf(await fold(withoutPreviews(taken))), wholeOf(actual), taken);
  for (const event of events) {
    taken.push(event);
    if (event.kind !== "preview") continue;
    const state = await unlessRefused(fold, taken);
    if (state) await compare(state);
    else taken.pop();
  }
  await compare(await fold(taken));
}

/** The format leaves the order of previews open. */
function inIdOrder(previews: StreamPreview[]): Pick<LiveState, "previews"> {
  return {
    previews: previews.toSorted((a, b) => Number(a.messageId > b.messageId) - Number(a.messageId < b.messageId)),
  };
}

function expectPreviews(
  reducer: ReducerWith<"applyEmit">,
  events: Log,
  covers: (emit: AdapterEmit) => boolean,
  message: string,
) {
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

export const previewLaws = [
  law({
    id: "preview.ignored",
    logs: followedBy(eventLog, previewEmit()),
    effort: 0.3,
    async holds({ fold }, events) {
      const expected = wholeOf(await fold(withoutPreviews(events)));
      expectSame("A preview changed the state.", expected, wholeOf(await fold(events)));
    },
  }),
  law({
    id: "preview.isolation",
    logs: emitLog,
    async holds({ fold, applyEvents }, events) {
      await expectIsolated("A preview changed the durable state.", fold, events);
      if (!applyEvents) return;
      await expectIsolated(
        "A preview changed the state that applyEvents gives.",
        async (log) => applyEvents(copyOf(log)),
        events,
      );
    },
  }),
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
];
