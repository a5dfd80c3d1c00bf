import type { AdapterEmit, StreamPreview, ViewState } from "./contract.ts";
import { applyEvent, emptyViewState } from "./reducer.ts";

/** All that a UI draws: the durable state, and the messages still being written, oldest first. */
export type LiveState = { view: ViewState; previews: StreamPreview[] };

export function emptyLiveState(): LiveState {
  return { view: emptyViewState(), previews: [] };
}

/** The live state after one more event or preview. */
export function applyEmit(live: LiveState, emit: AdapterEmit): LiveState {
  return { view: applyEvent(live.view, emit), previews: previewsAfter(live.previews, emit) };
}

function previewsAfter(previews: StreamPreview[], emit: AdapterEmit): StreamPreview[] {
  const indexOf = (id: string | undefined) => previews.findIndex(({ messageId }) => messageId === id);
  const without = (index: number) => (index < 0 ? previews : previews.toSpliced(index, 1));
  switch (emit.kind) {
    case "preview": {
      const known = indexOf(emit.preview.messageId);
      if (emit.preview.blocks.length === 0) return without(known);
      return known < 0 ? [...previews, emit.preview] : previews.with(known, emit.preview);
    }
    case "turn":
      return without(indexOf(emit.turn.meta?.apiMessageId));
    case "result":
      return [];
    default:
      return previews;
  }
}
