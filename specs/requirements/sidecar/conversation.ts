import { inProfile } from "../requirement.ts";

const { must } = inProfile("conversation");
const WATCHING = "Watches the stream and, on a sidecar with the fixture tools, posts one message.";

export const CONVERSATION_REQUIREMENTS = [
  must(
    "conversation.auth",
    "U",
    "The conversation routes refuse a missing or wrong token with 403 `unauthorized`.",
    "Tries both on the two routes that read. The same request with the token must get through.",
  ),
  must(
    "conversation.history",
    "U",
    "`GET /conversation` is an envelope of the persisted `StreamEvent[]`.",
    "Validates each entry against `stream-event.json`.",
  ),
  must(
    "conversation.no-stored-preview",
    "U",
    "`GET /conversation` never holds a preview.",
    `${WATCHING} Reads the history during the reply and after it.`,
  ),
  must(
    "conversation.frames",
    "U",
    "`GET /conversation/events` is an SSE stream whose event name is the `kind` and whose data is the whole `AdapterEmit`.",
    `${WATCHING} Validates each event against \`adapter-emit.json\`.`,
  ),
  must("conversation.event-ids", "U", "Every persisted event has an id of its own.", WATCHING),
  must("conversation.preview-no-id", "U", "A preview has no id.", WATCHING),
  must(
    "conversation.replay-equals-live",
    "U",
    "Persisted events are never merged and all replay: a later client gets what a live one got.",
    `${WATCHING} Compares it with a second client's replay.`,
  ),
  must(
    "conversation.history-equals-stream",
    "U",
    "`GET /conversation` holds what the stream carried.",
    "Compares the two. A history that keeps only the last version of each turn is fine.",
  ),
  must(
    "conversation.resume",
    "U",
    "`Last-Event-ID` replays exactly the persisted events after it.",
    "Resumes from the first event and from a middle one.",
  ),
  must(
    "conversation.preview-not-replayed",
    "U",
    "Previews never replay.",
    `${WATCHING} Looks for its previews in a second client's replay.`,
  ),
];
