import * as correct from "../../../specs/conversation/index.ts";
import { type FaultyReducer, onEmit, onEvent } from "./fault.ts";

const { applyEmit, applyEvent } = correct;

export const previewFaults: FaultyReducer[] = [
  {
    fault: "throws on a preview",
    breaks: ["preview.ignored"],
    module: onEvent((_, event) => {
      if (event.kind === "preview") throw new Error("unknown kind");
      return undefined;
    }),
  },
  {
    fault: "keeps the last preview in the state",
    breaks: ["preview.isolation"],
    module: onEvent((state, event) => event.kind === "preview" && { ...state, ...{ draft: event.preview } }),
  },
  {
    fault: "stops applyEvents at a preview",
    breaks: ["preview.isolation"],
    module: {
      applyEvent,
      applyEvents(events) {
        const log = [...events];
        const preview = log.findIndex(({ kind }) => kind === "preview");
        return correct.applyEvents(preview < 0 ? log : log.slice(0, preview));
      },
    },
  },
  {
    fault: "starts with an open preview",
    breaks: ["live.empty"],
    module: {
      ...correct,
      emptyLiveState: () => ({
        ...correct.emptyLiveState(),
        previews: [{ messageId: "", parentToolUseId: null, blocks: [] }],
      }),
    },
  },
  {
    fault: "drops the result from the view when a preview arrives",
    breaks: ["live.view"],
    module: onEmit(
      (live, emit) =>
        emit.kind === "preview" && { ...applyEmit(live, emit), view: { ...live.view, result: undefined } },
    ),
  },
  {
    fault: "holds one preview at a time",
    breaks: ["live.keyed"],
    module: onEmit((live, emit) => emit.kind === "preview" && applyEmit({ ...live, previews: [] }, emit)),
  },
  {
    fault: "ignores a preview that follows its turn",
    breaks: ["live.keyed"],
    module: onEmit(
      (live, emit) =>
        emit.kind === "preview" &&
        live.view.turns.some(({ meta }) => meta?.apiMessageId === emit.preview.messageId) &&
        live,
    ),
  },
  {
    fault: "keeps previews after a result",
    breaks: ["live.cleared"],
    module: onEmit((live, emit) => emit.kind === "result" && { ...applyEmit(live, emit), previews: live.previews }),
  },
  {
    fault: "changes the live state in place",
    breaks: ["live.pure"],
    module: onEmit((live, emit) => Object.assign(live, applyEmit(live, emit))),
  },
];
