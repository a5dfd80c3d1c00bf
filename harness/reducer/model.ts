// The rules of the format in their plainest form. The laws judge our own reducer too, so this shares no code with it.
import type { AdapterEmit, StreamPreview, Turn, ViewState } from "../../specs/conversation/index.ts";

export function modelFold(events: AdapterEmit[], from: ViewState = { turns: [], notices: [] }): ViewState {
  const { snapshot, result } = from;
  const state = { snapshot, turns: [...from.turns], notices: [...from.notices], result };
  for (const event of events) {
    if (event.kind === "snapshot") state.snapshot = event.snapshot;
    if (event.kind === "result") state.result = event.result;
    if (event.kind === "notice") put(state.notices, event.notice);
    if (event.kind === "turn") put(state.turns, event.turn, (other) => comesAfter(other, event.turn));
  }
  return state;
}

function put<Item extends { id: string }>(list: Item[], item: Item, isLater?: (other: Item) => boolean): void {
  const known = list.findIndex((other) => other.id === item.id);
  if (known !== -1) list[known] = item;
  else {
    const later = isLater ? list.findIndex(isLater) : -1;
    list.splice(later === -1 ? list.length : later, 0, item);
  }
}

function comesAfter(one: Turn, other: Turn): boolean {
  return one.seq !== undefined && other.seq !== undefined && one.seq > other.seq;
}

/** The previews after one emit, in no particular order. */
export function modelPreviews(previews: StreamPreview[], emit: AdapterEmit): StreamPreview[] {
  const allBut = (messageId?: string) => previews.filter((preview) => preview.messageId !== messageId);
  if (emit.kind === "result") return [];
  if (emit.kind === "turn") return allBut(emit.turn.meta?.apiMessageId);
  if (emit.kind !== "preview") return previews;
  return allBut(emit.preview.messageId).concat(emit.preview.blocks.length > 0 ? [emit.preview] : []);
}
