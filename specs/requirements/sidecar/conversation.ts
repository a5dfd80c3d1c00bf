import { inProfile } from "../requirement.ts";

const conversation = inProfile("conversation");
const WATCHING = "Watches the stream and, on a sidecar with the fixture tools, posts one message.";

export const CONVERSATION_REQUIREMENTS = [
  conversation.must(
    "conversation.auth",
    "U",
    "The conversation routes refuse a missing or wrong token with 403 `unauthorized`.",
    "Tries every kind of bad token, in each place, on each route. The same request with the token must get through.",
  ),
  conversation.must(
    "conversation.takes-message",
    "U",
    "`POST /conversation/messages`, unless it is absent (404 or 405), takes a valid message, adds the user's turn and gives its id.",
    `${WATCHING} Looks for that turn on the stream and in the history.`,
  ),
  conversation.must(
    "conversation.needs-text",
    "U",
    "A message whose `text` is missing, is no string or holds only white space is 400 `bad_request`.",
    "Posts each value that `message-request.json` refuses, to a sidecar with the fixture tools.",
  ),
  conversation.must(
    "conversation.any-body",
    "SU",
    "A message is read whole, however it is spelled, chunked or split, and wherever its token is.",
    "Posts five messages, each in another of those ways, and compares the text of their turns.",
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
    "Compares the two during a reply, after it, and after later messages. A history that keeps only the last version of each turn is fine.",
  ),
  conversation.must(
    "conversation.resume",
    "U",
    "`Last-Event-ID` replays exactly the persisted events after it.",
    "As `replay.after-cursor`.",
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
    "As `replay.prompt` and, under `--start` or if replies are quick, as `events.prompt` and `events.gzip`.",
  ),
  conversation.must(
    "conversation.no-loss",
    "U",
    "However long the conversation is, a stream carries every persisted event, or else it ends so that the client can resume.",
    "Posts messages, up to 1,100 events, past a client that reads and one that has paused. Then it compares both with a replay and with the history. It posts only under `--start`, or if replies are quick.",
  ),
  conversation.must(
    "conversation.stays-open",
    "U",
    "The conversation's stream stays open, and each event on it comes to an end.",
    "As `events.stays-open`.",
  ),
  conversation.must(
    "conversation.heartbeat",
    "U",
    "An idle conversation's stream carries the heartbeat of `/events`.",
    "As `events.heartbeat`.",
  ),
  conversation.must(
    "conversation.heartbeat-after-event",
    "U",
    "That heartbeat goes on after the stream has carried events.",
    "As `events.heartbeat-after-event`.",
  ),
  conversation.must(
    "conversation.headers-at-once",
    "SU",
    "The headers of the conversation's stream are sent at once, even when there is no event to send.",
    "As `events.headers-at-once`.",
  ),
  conversation.must(
    "conversation.long-lived",
    "U",
    "The conversation's stream stays open and keeps working, however old it is.",
    "As `events.long-lived`.",
  ),
  conversation.must(
    "conversation.every-client",
    "U",
    "Every client gets the conversation's events under the same ids, whoever else comes or goes.",
    "As `events.every-client` and `events.same-ids`.",
  ),
  conversation.must(
    "conversation.unknown-id",
    "U",
    "With a `Last-Event-ID` that is unreadable or from the future, the conversation's stream opens and live events arrive.",
    "As `replay.unreadable-id` and `replay.future-id`.",
  ),
  conversation.must(
    "conversation.seam",
    "U",
    "After the conversation's replay, live events follow with none lost or repeated.",
    "Lets clients resume while messages are being posted, and compares what each received.",
  ),
  conversation.must(
    "conversation.overlap",
    "U",
    "Messages that overlap, and are taken, each get a turn of their own. Their events reach every client and the history in one order.",
    "Posts several messages at once, and while a reply is being written. A 429 for all but one is fine.",
  ),
  conversation.must(
    "conversation.stalled-reader",
    "U",
    "A client that is not reading the conversation holds up nobody else by more than 1 s.",
    "As `events.stalled-reader`, with 6 MiB of messages. It needs `--start`.",
  ),
];
