import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const { must, should } = inProfile("invoke");
const EVERY_EVENT = "Causes events, and also judges every event that any other check receives.";
const FROM_THE_LOG = "reads the events between two markers, live and replayed.";

export const EVENT_REQUIREMENTS = [
  core.must("events.opens", "SR", "`GET /events` is 200 with the type `text/event-stream`.", "Opens the stream."),
  core.must(
    "events.headers-at-once",
    "SR",
    "The stream's headers are sent at once, even when there is no event to send.",
    "Opens it with nothing to replay. One of three tries must be at most a second slower than `/health`, or half a heartbeat if that is known and less.",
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
    "Watches several beats, on a new stream and a resumed one, and allows each twice the interval. It needs `--heartbeat MS` or `--slow`.",
  ),
  must(
    "events.heartbeat-after-event",
    "C",
    "The heartbeat goes on after the stream has carried events.",
    "Causes two events, then waits for a comment. It needs `--heartbeat MS` or `--slow`.",
  ),
  must(
    "events.format",
    "R",
    "Every event has a name, JSON data and an integer id. `server-close` may lack the id.",
    EVERY_EVENT,
  ),
  must("events.ids-rise", "R", "On one stream, every id is greater than the one before.", EVERY_EVENT),
  must(
    "events.prompt",
    "SR",
    "Events are delivered promptly.",
    "A call's `tool.invoked` must follow its reply within a second, in one of three tries.",
  ),
  must(
    "events.gzip",
    "S",
    "Events are delivered promptly to a client that accepts gzip.",
    "The same with `Accept-Encoding: gzip`. A stream that is compressed and flushed is fine.",
  ),
  must(
    "events.every-client",
    "R",
    "Every client gets the events, whoever else comes or goes.",
    "Opens twelve streams, causes an event, closes some and causes another.",
  ),
  must(
    "events.same-ids",
    "R",
    "An id names the same event for every client.",
    "Compares what two clients receive, one of which connected later.",
  ),
  must(
    "events.payload-intact",
    "R",
    "Events arrive in order, with their names and payloads unchanged.",
    "Emits objects, scalars, line breaks, multi-byte text and 300 kB, each under a name of its own.",
  ),
  must(
    "events.last-of-name",
    "R",
    "The last event of each name reaches a live client.",
    "Emits a burst in which names repeat, then, once that has arrived, the last event again.",
  ),
  must(
    "events.invoked-on-result",
    "GR",
    "A call that succeeds ends with one `tool.invoked` `{toolCallId, invokeId, name, ok: true, cancelled: false}` that matches its reply.",
    `Makes the echo or \`--probe\` call with and without an id, and ${FROM_THE_LOG}`,
  ),
  must(
    "events.invoked-on-error",
    "GR",
    "A call whose tool throws ends with one `tool.invoked` with `ok: false, cancelled: false`.",
    `Calls \`conformance-fail\` and ${FROM_THE_LOG}`,
  ),
  must(
    "events.invoked-on-cancel",
    "GR",
    "A call that is cancelled or times out while executing ends with one `tool.invoked` with `ok: false, cancelled: true`.",
    `Ends \`conformance-wait\` in both ways, also one that ignores the abort, and ${FROM_THE_LOG}`,
  ),
  must(
    "events.invoked-on-disconnect",
    "GR",
    "A call whose client leaves while it is executing still ends with one `tool.invoked`.",
    `Drops the connection of a short \`conformance-wait\`, waits for the tool to end, and ${FROM_THE_LOG}`,
  ),
  must(
    "events.invoked-only-if-run",
    "GR",
    "A call that never began executing has no `tool.invoked`.",
    `Has calls refused, denied and cancelled during authorization, and ${FROM_THE_LOG}`,
  ),
  must(
    "events.progress",
    "GR",
    "Each update of a tool is a `tool.progress` `{toolCallId, invokeId, name, partial}`. They come in order, before the call's `tool.invoked`.",
    `Runs two \`conformance-progress\` calls at once and ${FROM_THE_LOG}`,
  ),
  must(
    "events.progress-live",
    "GR",
    "Progress reaches a live client while its call is still running.",
    "Waits for the first update of `conformance-wait`, and only then cancels it.",
  ),
  should(
    "events.invoked-live",
    "U",
    "Every `tool.invoked` reaches a live client: none is merged away.",
    "Makes several calls at once, or the `--probe` call several times in a row.",
    "delivers 1 of 16 concurrent ones",
  ),
  must(
    "events.stalled-reader",
    "R",
    "A client that has stopped reading holds up nobody else.",
    "Emits 12 MiB past a client that does not read. Another must receive each event, and each call must end.",
  ),
  should(
    "events.drops-stalled-reader",
    "U",
    "A client that has stopped reading is dropped, not buffered for without end.",
    "Emits up to 128 MiB past clients that do not read, waits one time-out (35 s under `--slow`), and looks for the end of a stream.",
    "buffers without limit",
  ),
  must(
    "replay.after-cursor",
    "GR",
    "`Last-Event-ID: N` replays exactly the retained events after N, in order.",
    "Causes events with and without a client connected, and resumes from the first, a middle and the newest id, across a power of ten when one is near, and from 0 while the event 1 is retained.",
  ),
  must(
    "replay.unchanged",
    "GR",
    "A replayed event has the id, name and data that it had live.",
    "Compares the two, a call's progress and changes of state included, also for a second client that resumes from the same id.",
  ),
  must(
    "replay.unmerged",
    "R",
    "Replay holds every event, even those that may be merged live.",
    "Emits a burst under one name and resumes from before it.",
  ),
  must(
    "replay.seam",
    "R",
    "After the replay, live events follow with none lost or repeated.",
    "Resumes several times while events are being emitted.",
  ),
  must(
    "replay.retains-count",
    "R",
    "The newest 256 events are retained.",
    "Emits 300 small events and counts what is replayed.",
  ),
  must(
    "replay.retains-bytes",
    "R",
    "Events are retained until they come to 2 MiB in all.",
    "Emits 1.5 MB of events, one of them over 1 MiB, and expects all to be replayed.",
  ),
  must(
    "replay.unreadable-id",
    "R",
    "With an unreadable `Last-Event-ID`, the stream opens and live events arrive.",
    "Resumes from text, an empty value, a fraction and a negative number.",
  ),
  must(
    "replay.future-id",
    "R",
    "With a `Last-Event-ID` from the future, the stream opens and live events arrive.",
    "Resumes from ids far past the newest, as a client does after a restart.",
  ),
  must(
    "replay.evicted-id",
    "R",
    "With a `Last-Event-ID` that is no longer retained, the stream opens and live events arrive.",
    "Resumes from before 300 newer events.",
  ),
  should(
    "replay.without-cursor",
    "R",
    "A client with no `Last-Event-ID` is sent the retained log.",
    "Causes events, then connects without one.",
  ),
  must(
    "model.sequences",
    "GR",
    "Calls, cancels, events and resumes behave as specified in any order.",
    "Runs random sequences of invoke, cancel, emit, subscribe, drop and resume beside a model, and shrinks one that differs. `--seed` repeats it and `--slow` runs more.",
  ),
];
