import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const EVERY_EVENT = "Causes events, and also judges every event that any other check receives.";
const FROM_THE_LOG = "reads the events between two markers, live and replayed.";
const CROWD = "A crowd of clients emits, reconnects, calls, and reads and sets state, all at once.";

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

  invoke.must(
    "replay.after-cursor",
    "GR",
    "`Last-Event-ID: N` replays exactly the retained events after N, in order.",
    "Causes events with and without a client connected, and resumes from the first, a middle and the newest id, across a power of ten when one is near, and from 0 while the event 1 is retained.",
  ),
  invoke.must(
    "replay.prompt",
    "RS",
    "The replay is delivered promptly, even when no further event follows it.",
    "Resumes on an idle sidecar, and times the replay as `events.prompt` times an event.",
  ),
  invoke.must(
    "replay.unchanged",
    "GR",
    "A replayed event has the id, name and data that it had live.",
    "Compares the two, a call's progress and changes of state included, also for a second client that resumes from the same id.",
  ),
  invoke.must(
    "replay.unmerged",
    "R",
    "Replay holds every event, even those that may be merged live.",
    "Emits a burst under one name and resumes from before it.",
  ),
  invoke.must(
    "replay.seam",
    "R",
    "After the replay, live events follow with none lost or repeated.",
    `${CROWD} Each of its 128 reconnects is compared with what was emitted.`,
  ),
  invoke.must(
    "replay.retains-count",
    "R",
    "The newest 256 events are retained.",
    "Emits 300 small events and counts what is replayed.",
  ),
  invoke.must(
    "replay.retains-bytes",
    "R",
    "Events are retained until they come to 2 MiB in all.",
    "Emits 1.5 MB of events, one of them over 1 MiB, and expects all to be replayed.",
  ),
  invoke.must(
    "replay.retains-old",
    "R",
    "An event is retained however old it is.",
    "Causes events, waits 36 s, and resumes from before them. It needs `--slow`.",
  ),
  invoke.must(
    "replay.unreadable-id",
    "R",
    "With an unreadable `Last-Event-ID`, the stream opens and live events arrive.",
    "Resumes from text, an empty value, a fraction and a negative number.",
  ),
  invoke.must(
    "replay.future-id",
    "R",
    "With a `Last-Event-ID` from the future, the stream opens and live events arrive.",
    "Resumes from ids far past the newest, as a client does after a restart.",
  ),
  invoke.must(
    "replay.evicted-id",
    "R",
    "With a `Last-Event-ID` that is no longer retained, the stream opens and live events arrive.",
    "Resumes from before 300 newer events.",
  ),
  invoke.should(
    "replay.without-cursor",
    "R",
    "A client with no `Last-Event-ID` is sent the retained log.",
    "Causes events, then connects without one.",
  ),

  invoke.must(
    "model.sequences",
    "GR",
    "Calls, cancels, events and resumes behave as specified in any order.",
    "Runs random sequences of the cells of the table of calls, and of emit, subscribe, drop and resume, beside a model, and shrinks one that differs. `--seed` repeats it and `--slow` runs more.",
  ),

  invoke.must(
    "race.events",
    "R",
    "Events that are pushed at the same time each get an id of their own, and reach every client and the log in one order.",
    `${CROWD} What each client saw is compared with what was emitted, and with the log.`,
  ),
  invoke.must(
    "race.calls",
    "GR",
    "Calls that race with each other or with a cancel each get their own reply and a `tool.invoked` that matches it. Of several that come at once with one `invokeId`, one runs.",
    `${CROWD} Each reply is compared with the log.`,
  ),
  invoke.must(
    "race.state",
    "G",
    "A read during a change gives the old value or the new one, whole. A change to one subsystem never undoes a change to another.",
    `${CROWD} Each value that was read is compared with those that were set.`,
  ),
];
