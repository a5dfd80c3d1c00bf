import { inProfile } from "../requirement.ts";

const conversation = inProfile("conversation");
const WATCHING = "Watches the stream and, on a sidecar with the fixture tools, posts one message.";

export const CONVERSATION_REQUIREMENTS = [
  conversation.must(
    "conversation.auth",
    "U",
    "The conversation routes refuse a missing or wrong token with 403 `unauthorized`.",
    "Tries both on the two routes that read. The same request with the token must get through.",
  ),
  conversation.must(
    "conversation.takes-message",
    "U",
    "`POST /conversation/messages`, unless it is absent (404 or 405), takes a valid message, adds the user's turn and gives its id.",
    `${WATCHING} Looks for that turn on the stream and in the history.`,
  ),
  conversation.must(
    "conversation.history",
    "U",
    "`GET /conversation` is an envelope of the persisted `StreamEvent[]`.",
    "Validates each entry against `stream-event.json`, also before any message is posted.",
  ),
  conversation.must(
    "conversation.no-stored-preview",
    "U",
    "`GET /conversation` never holds a preview.",
    `${WATCHING} Reads the history during the reply and after it.`,
  ),
  conversation.must(
    "conversation.frames",
    "U",
    "`GET /conversation/events` is an SSE stream whose event name is the `kind` and whose data is the whole `AdapterEmit`.",
    `${WATCHING} Validates each event against \`adapter-emit.json\`.`,
  ),
  conversation.must("conversation.event-ids", "U", "Every persisted event has an id of its own.", WATCHING),
  conversation.must("conversation.preview-no-id", "U", "A preview has no id.", WATCHING),
  conversation.must(
    "conversation.replay-equals-live",
    "U",
    "Persisted events are never merged and all replay: a later client gets what a live one got.",
    `${WATCHING} Compares it with a second client's replay.`,
  ),
  conversation.must(
    "conversation.history-equals-stream",
    "U",
    "`GET /conversation` holds what the stream carried.",
    "Compares the two. A history that keeps only the last version of each turn is fine.",
  ),
  conversation.must(
    "conversation.resume",
    "U",
    "`Last-Event-ID` replays exactly the persisted events after it.",
    "Resumes from the first event and from a middle one.",
  ),
  conversation.must(
    "conversation.preview-not-replayed",
    "U",
    "Previews never replay.",
    `${WATCHING} Looks for its previews in a second client's replay.`,
  ),
  conversation.must(
    "conversation.text-intact",
    "U",
    "The text of a message comes back unchanged, on the stream and in the history.",
    `${WATCHING} The message is awkward and 70 kB long.`,
  ),
  conversation.must(
    "conversation.prompt",
    "U",
    "The conversation's stream is as prompt as `/events`.",
    "Resumes while the conversation is idle, and times the replay as `events.prompt` times an event.",
  ),
  conversation.must(
    "conversation.no-loss",
    "U",
    "However long the conversation is, a stream carries every persisted event, or else it ends so that the client can resume.",
    "Posts messages, up to 1,100 events, past a client that reads and one that has paused. Then it compares both with a replay and with the history. It posts only under `--start`, or if replies are quick.",
  ),
];
