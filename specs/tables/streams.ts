// The stream contract. Each rule is written once, as a check of `/events`, and this says what it is to the other stream.
import type { Excuse, Story } from "./cells.ts";

export interface StreamRule {
  /** The kind of cursor, reader or ending that it is about. */
  kind: string;
  /** The id of the check that holds the conversation's stream to it by the same code, or why none does. */
  conversation: string | Story | Excuse;
  /** It needs more messages than a sidecar with slow replies should be left with. */
  isChatty?: boolean;
}

const NO_MERGING = { excuse: "Nothing is merged." };
const KEEPS_ALL = { excuse: "Everything is retained." };

export const STREAM_RULES: Record<string, StreamRule> = {
  "events.opens": { kind: "cursor: none", conversation: { story: "conversation.frames" } },
  "replay.without-cursor": { kind: "cursor: none", conversation: { story: "conversation.replay-equals-live" } },
  "replay.after-cursor": { kind: "cursor: seen", conversation: "conversation.resume" },
  "replay.prompt": { kind: "cursor: seen", conversation: "conversation.prompt" },
  "replay.unchanged": { kind: "cursor: seen", conversation: { story: "conversation.replay-equals-live" } },
  "replay.unmerged": { kind: "cursor: seen", conversation: NO_MERGING },
  "replay.seam": { kind: "cursor: seen", conversation: "conversation.seam" },
  "replay.evicted-id": { kind: "cursor: evicted", conversation: KEEPS_ALL },
  "replay.retains-count": { kind: "cursor: evicted", conversation: { story: "conversation.no-loss" } },
  "replay.retains-bytes": { kind: "cursor: evicted", conversation: { story: "conversation.no-loss" } },
  "replay.retains-old": { kind: "cursor: evicted", conversation: KEEPS_ALL },
  "replay.future-id": { kind: "cursor: future", conversation: "conversation.unknown-id" },
  "replay.unreadable-id": { kind: "cursor: unreadable", conversation: "conversation.unknown-id" },
  "events.headers-at-once": { kind: "reader: idle", conversation: "conversation.headers-at-once" },
  "events.stays-open": { kind: "reader: idle", conversation: "conversation.stays-open" },
  "events.heartbeat": { kind: "reader: idle", conversation: "conversation.heartbeat" },
  "events.heartbeat-after-event": { kind: "reader: idle", conversation: "conversation.heartbeat-after-event" },
  "events.long-lived": { kind: "reader: idle", conversation: "conversation.long-lived" },
  "events.prompt": { kind: "reader: quick", conversation: "conversation.prompt", isChatty: true },
  "events.gzip": { kind: "reader: quick", conversation: "conversation.prompt", isChatty: true },
  "events.format": { kind: "reader: quick", conversation: { story: "conversation.event-ids" } },
  "events.shapes": { kind: "reader: quick", conversation: { story: "conversation.frames" } },
  "events.ids-rise": { kind: "reader: quick", conversation: { excuse: "An id need not be an integer." } },
  "events.payload-intact": { kind: "reader: quick", conversation: { story: "conversation.text-intact" } },
  "events.last-of-name": { kind: "reader: quick", conversation: NO_MERGING },
  "events.same-ids": { kind: "reader: several", conversation: "conversation.every-client" },
  "race.events": { kind: "reader: several", conversation: "conversation.overlap" },
  "events.no-loss": { kind: "reader: slow", conversation: { story: "conversation.no-loss" } },
  "events.stalled-reader": { kind: "reader: paused", conversation: { story: "conversation.stalled-reader" } },
  "events.drops-stalled-reader": {
    kind: "reader: paused",
    conversation: { excuse: "128 MiB of messages would stay." },
  },
  "events.every-client": { kind: "ending: a client leaves", conversation: "conversation.every-client" },
  "events.frees-streams": { kind: "ending: a client leaves", conversation: { story: "events.frees-streams" } },
  "shutdown.server-close": { kind: "ending: stop", conversation: { excuse: "It may just end." } },
  "shutdown.ends-streams": { kind: "ending: stop", conversation: { story: "shutdown.ends-streams" } },
};
