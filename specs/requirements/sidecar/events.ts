import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const EVERY_EVENT = "Causes events, and also judges every event that any other check receives.";
const FROM_THE_LOG = "reads the events between two markers, live and replayed.";

export const EVENTS_REQUIREMENTS = [
  core.must("events.opens", "SR", "`GET /events` is 200 with the type `text/event-stream`.", "Opens the stream."),
  core.must(
    "events.headers-at-once",
    "SR",
    "The stream's headers are sent at once, even when there is no event to send.",
    "Opens it several times with nothing to replay. The headers must be at most a second slower than `/health`, and must not wait for a heartbeat.",
  ),
  core.must(
    "events.stays-open",
    "C",
    "The stream stays open, and each event on it comes to an end.",
    "Reads until the stream is quiet, asks for `/health`, and expects the stream to be there still.",
  ),
  core.must(
    "events.heartbeat",
    "C",
    "An idle stream stays open and carries a comment every heartbeat (15 s by default).",
    "Watches a new stream and a resumed one until each has had three gaps of at most twice the interval. It needs `--heartbeat MS` or `--slow`.",
  ),
  invoke.must(
    "events.heartbeat-after-event",
    "C",
    "The heartbeat goes on after the stream has carried events.",
    "Causes two events, then waits for a comment. It needs `--heartbeat MS` or `--slow`.",
  ),
  core.must(
    "events.long-lived",
    "C",
    "A stream stays open and keeps working, however old it is.",
    "Holds a stream for 36 s. It must then still carry the heartbeat and, given a call to cause one, an event. It needs `--slow`.",
  ),
  core.must(
    "events.frees-streams",
    "U",
    "A stream that its client has closed takes up no room: new streams open, however many came before.",
    "Opens and closes 1,100 streams (3,000 under `--slow`), a few at a time. After a refusal it causes events, so that the sidecar can notice the clients that have gone.",
  ),
  invoke.must(
    "events.format",
    "R",
    "Every event has a name, JSON data and an integer id. `server-close` may lack the id.",
    EVERY_EVENT,
  ),
  invoke.must(
    "events.shapes",
    "G",
    "The data of `tool.progress`, `tool.invoked`, `state.changed` and `server-close` fits its schema.",
    EVERY_EVENT,
  ),
  invoke.must("events.ids-rise", "R", "On one stream, every id is greater than the one before.", EVERY_EVENT),
  invoke.must(
    "events.prompt",
    "SR",
    "An event is delivered promptly: within 1 s, and without waiting for a heartbeat or a later event.",
    "Makes several calls. The `tool.invoked` of each must follow its reply within a second, and must not wait for a heartbeat.",
  ),
  invoke.must(
    "events.gzip",
    "S",
    "Events are delivered promptly to a client that accepts gzip.",
    "The same with `Accept-Encoding: gzip`. A stream that is compressed and flushed is fine.",
  ),
  invoke.must(
    "events.every-client",
    "R",
    "Every client gets the events, whoever else comes or goes.",
    "Opens 24 streams, causes an event, closes some and causes another.",
  ),
  invoke.must(
    "events.same-ids",
    "R",
    "An id names the same event for every client.",
    "Compares what two clients receive, one of which connected later.",
  ),
  invoke.must(
    "events.payload-intact",
    "R",
    "Events arrive in order, with their names and payloads unchanged.",
    "Emits awkward names and payloads: scalars, control characters, multi-byte text, long lists and 300 kB.",
  ),
  invoke.must(
    "events.last-of-name",
    "R",
    "The last event of each name reaches a live client.",
    "Emits a burst in which names repeat, then, once that has arrived, the last event again.",
  ),
  invoke.must(
    "events.no-loss",
    "U",
    "A live stream carries every event, merging aside, or else it ends so that the client can resume. It never stays open past a gap.",
    "Emits 1,000 events in one burst. Then it emits up to 128 MiB past clients that have paused, and lets them read on.",
  ),
  invoke.must(
    "events.invoked-on-result",
    "GR",
    "A call that succeeds ends with one `tool.invoked` `{toolCallId, invokeId, name, ok: true, cancelled: false}` that matches its reply.",
    `Makes the echo and each \`--probe\` call with and without an id, and ${FROM_THE_LOG}`,
  ),
  invoke.must(
    "events.invoked-on-error",
    "GR",
    "A call whose tool throws ends with one `tool.invoked` with `ok: false, cancelled: false`.",
    `Calls \`conformance-fail\` and ${FROM_THE_LOG}`,
  ),
  invoke.must(
    "events.invoked-on-cancel",
    "GR",
    "A call that is cancelled or times out while executing ends with one `tool.invoked` with `ok: false, cancelled: true`.",
    `Ends \`conformance-wait\` in both ways, also one that ignores the abort, and ${FROM_THE_LOG}`,
  ),
  invoke.must(
    "events.invoked-on-disconnect",
    "GR",
    "A call whose client leaves while it is executing still ends with one `tool.invoked`.",
    `Drops the connection of a short \`conformance-wait\`, waits for the tool to end, and ${FROM_THE_LOG}`,
  ),
  invoke.must(
    "events.invoked-only-if-run",
    "GR",
    "A call that never began executing has no `tool.invoked`.",
    `Has calls refused, denied and cancelled during authorization, and ${FROM_THE_LOG}`,
  ),
  invoke.must(
    "events.progress",
    "GR",
    "Each update of a tool is a `tool.progress` `{toolCallId, invokeId, name, partial}`. They come in order, before the call's `tool.invoked`.",
    `Runs two \`conformance-progress\` calls at once and ${FROM_THE_LOG}`,
  ),
  invoke.must(
    "events.progress-live",
    "GR",
    "Progress reaches a live client promptly, while its call is still running.",
    "Times the first update of `conformance-wait` as `events.prompt` times an event, and only then cancels it.",
  ),
  invoke.should(
    "events.invoked-live",
    "U",
    "Every `tool.invoked` reaches a live client: none is merged away.",
    "Makes several calls at once, or the `--probe` call several times in a row.",
    "delivers 1 of 16 concurrent ones",
  ),
  invoke.must(
    "events.stalled-reader",
    "R",
    "A client that is not reading holds up nobody else by more than 1 s.",
    "Emits 12 MiB past a client that does not read. Another must receive each event, and each call must end, in time.",
  ),
  invoke.should(
    "events.drops-stalled-reader",
    "U",
    "A client that has stopped reading is dropped, at the latest 5 s after 128 MiB have piled up for it.",
    "Emits up to 128 MiB past clients that do not read, waits one time-out, and looks for the end of a stream.",
    "buffers without limit",
  ),
];
