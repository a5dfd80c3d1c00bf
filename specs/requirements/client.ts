import { inProfile } from "./requirement.ts";

const { must, should } = inProfile("client");

const SSE = [
  must(
    "sse.delivers",
    "SU",
    "An event is handed to the application once it is whole, with no wait for more bytes.",
    "Sends plain events one at a time, with nothing after them.",
  ),
  must(
    "sse.line-endings",
    "S",
    "Lines may end in LF, CRLF or CR.",
    "Sends events with each ending and with a mix of them, and cuts the stream between CR and LF.",
  ),
  must(
    "sse.bom",
    "S",
    "A stream may begin with a byte order mark.",
    "Puts one at the start of a first stream and of a later one, and cuts one in two.",
  ),
  must(
    "sse.fields",
    "S",
    "Fields come in any order, with or without a space after the colon. Several `data` lines are joined, and `retry` and unknown fields are not events.",
    "Sends events in each of these forms.",
  ),
  must(
    "sse.comments",
    "S",
    "Comments and empty lines are not events, and change no event.",
    "Sends them between events and inside them.",
  ),
  must(
    "sse.chunks",
    "S",
    "The stream is read the same wherever its chunks are cut.",
    "Cuts an event at each of its bytes and inside characters, and sends the rest once the client has read that far.",
  ),
  must(
    "sse.http",
    "S",
    "A stream's type may have parameters, and its body may be chunked or end when the connection closes.",
    "Opens streams of each kind, and sends events while they stay open.",
  ),
  must("sse.large", "SR", "An event of up to 2 MiB is read whole.", "Sends events of 70 kB, 1.5 MB and nearly 2 MiB."),
  must("sse.burst", "SU", "Every event of a burst is handed over, in order.", "Sends 3,000 events in one write."),
  must(
    "sse.names",
    "SU",
    "An event is handed over under its own name, whether or not the client knows that name.",
    "Sends the protocol's events and events with unusual names.",
  ),
  must(
    "sse.payloads",
    "SU",
    "An event's data is handed over unchanged, whatever JSON value it is, and also when it equals that of the event before.",
    "Sends awkward text, values that are not objects, and equal events with different ids.",
  ),
  must(
    "sse.unfinished",
    "S",
    "An event that a break cuts off is discarded, with its id.",
    "Breaks the stream after the id, inside the data and before the empty line. The event must then arrive once, by replay.",
  ),
];

const RECONNECT = [
  must("reconnect.ended", "SU", "A stream that ends is opened again.", "Ends the stream, and awaits a new one."),
  must(
    "reconnect.reset",
    "SU",
    "A stream whose connection breaks is opened again.",
    "Resets the connection, and closes one with the body unfinished.",
  ),
  must(
    "reconnect.refused",
    "U",
    "A client whose connection is refused tries again.",
    "Stops listening for a moment, before the first stream and after a later one.",
  ),
  must(
    "reconnect.server-error",
    "U",
    "A client whose request for a stream gets a 5xx tries again.",
    "Answers with 503 and 500 envelopes and with a 502 page.",
  ),
  must(
    "reconnect.persists",
    "U",
    "A client never gives up, and waits at most 5 s between tries.",
    "Answers 12 tries in a row with 503, and breaks 12 streams in a row. Four are enough once the client waits 2.5 s after one. With `--slow`, each goes on for 35 s.",
  ),
  should(
    "reconnect.waits",
    "SU",
    "A client waits between tries.",
    "Answers every try with 503, and then with a stream that ends at once. Twenty tries that each come within 15 ms are too many.",
  ),
  should(
    "reconnect.silent",
    "U",
    "A stream that has carried nothing for a few heartbeats is opened again.",
    "Sets a heartbeat of 200 ms, and then sends nothing more on the open stream.",
  ),
  should(
    "reconnect.one-stream",
    "U",
    "A client holds no more streams after a break than before it.",
    "Counts the open streams after breaks and restarts.",
  ),
];

const RESUME = [
  must(
    "resume.breaks",
    "GS",
    "No retained event is lost or repeated across breaks.",
    "Sends events before, during and after breaks, with failed tries and empty streams between them.",
  ),
  must(
    "resume.ids",
    "SU",
    "Resuming works with any first id and any step between ids.",
    "Breaks the stream at id 0, at a negative id, where ids gain a digit, and beyond 32 bits.",
  ),
  must(
    "resume.evicted",
    "R",
    "When the client's last event is no longer retained, what the sidecar replays and the live events are handed over.",
    "Sends 300 events while the client is away, and replays the newest 256 or none.",
  ),
  must(
    "resume.restart",
    "RU",
    "After a restart, when ids begin again, live events are handed over, and later breaks lose and repeat none.",
    "Restarts at the same address with a new `sessionId`, once after `server-close` and once as after a crash.",
  ),
  must(
    "resume.new-address",
    "CG",
    "A client that uses the discovery file follows the events to a sidecar's new port and token.",
    "Restarts on another port, and on the same port with another token. The file is missing or stale in between.",
  ),
  must(
    "resume.model",
    "SU",
    "Events are handed over once and in order through any mix of forms, cuts, breaks and restarts.",
    "Plays random stories, and shrinks one that fails to the shortest that still does.",
  ),
];

/** These hold for the state and for the conversation alike. */
const whileLive = (prefix: string, what: string) => [
  must(
    `${prefix}.busy`,
    "U",
    `A change to the ${what} reaches the application within 5 s, also while more events keep coming.`,
    "Makes a change, and sends an event every 60 ms until it shows. It does so three times.",
  ),
  must(
    `${prefix}.tab`,
    "U",
    `A page catches up with the ${what} when the user comes back to its tab, and follows it again.`,
    "Tells the page that it is hidden, frozen or in the back-forward cache, makes a change, and tells it that it is back. Only with `--page`.",
  ),
  must(
    `${prefix}.markup`,
    "U",
    `A page shows the ${what} as text or as safe Markdown, never as HTML.`,
    "Writes a tag and an entity in a code span, which must show as written, and a tag whose handler must not run. Only with `--page`.",
  ),
];

const SYNC = [
  must(
    "sync.follows",
    "G",
    "The application gets the sidecar's state, and the new state after a change. The reply of `/state/:sub` is unwrapped.",
    "Compares each subsystem that is judged at the start, after changes to them all, and after a change to each alone.",
  ),
  must(
    "sync.any-notice",
    "GRS",
    "Every `state.changed` counts, whatever its data and its form on the stream.",
    "Announces changes with no hints, with pi's hints, and in the other forms that SSE allows.",
  ),
  must(
    "sync.values",
    "GR",
    "The application's copy is the newest value, whole and unchanged, also when that is `null` or empty.",
    "Shortens the todos, empties each subsystem, sets it to `null`, and fills it with awkward text. A driver also gets 1,000 todos.",
  ),
  must(
    "sync.away",
    "GU",
    "A change that was made while the client was away reaches the application.",
    "Changes the state during each kind of break.",
  ),
  must(
    "sync.evicted",
    "RU",
    "A change reaches the application even when its `state.changed` is no longer retained.",
    "Changes the state during a break, and then sends 300 other events.",
  ),
  must(
    "sync.restart",
    "RU",
    "After a restart the application gets the new sidecar's state and its changes.",
    "Restarts at the same address with another state and an empty log, and then changes that.",
  ),
  must(
    "sync.new-address",
    "CG",
    "A client that uses the discovery file follows the state to a sidecar's new port and token.",
    "Restarts on another port, and on the same port with another token.",
  ),
  must(
    "sync.failed-read",
    "U",
    "A read of the state that fails is tried again, with no further event.",
    "Fails the first read, and later ones with an error envelope, a page of HTML and a broken connection.",
  ),
  must(
    "sync.during-read",
    "U",
    "A change that is made during a read, or just after it, reaches the application.",
    "Holds a reply with the old value back while it changes the state. Also changes the state right after a reply.",
  ),
  must(
    "sync.overtaking",
    "U",
    "An older reply that arrives after a newer one does not replace it.",
    "Holds one reply back until a later read has been answered, if the client makes one.",
  ),
  must(
    "sync.first-stream",
    "U",
    "A change between the client's first read and its first stream reaches the application.",
    "Changes the state as the first stream is asked for, and lets that `state.changed` fall out of the log.",
  ),
  should(
    "sync.after-call",
    "R",
    "The state is read again after `tool.invoked`, because pi makes some changes with no `state.changed`.",
    "Changes the state and sends only `tool.invoked`.",
  ),
  should(
    "sync.burst",
    "U",
    "A burst of events causes a few reads of the state, not one for each event.",
    "Replays 100 `state.changed` to a new client, and sends 100 at once. More than 30 reads are too many, unless they go on because the client polls.",
  ),
  ...whileLive("sync", "state"),
];

const CALL = [
  must(
    "call.result",
    "CG",
    "A call gives the application its own result, unchanged.",
    "Answers with plain, awkward, large and chunked results, and answers calls in reverse order.",
  ),
  must(
    "call.name",
    "S",
    "A tool's name is escaped as one segment of the path.",
    "Calls tools whose names hold a space, `/`, `?`, `#`, `%`, `+` and letters outside ASCII.",
  ),
  must(
    "call.arguments",
    "CG",
    "A call's arguments reach the sidecar unchanged.",
    "Compares awkward text, empty and null values, keys that the request also has, and 1.5 MB of text.",
  ),
  must(
    "call.once",
    "U",
    "A call that may have run is never sent again.",
    "Takes a call and then breaks the connection, answers 499, 500 or 502, or is slow: 2.5 s, or 35 s with `--slow`.",
  ),
  should(
    "call.patient",
    "U",
    "A client puts no time limit of its own on a call, which may be waiting for a person.",
    "Answers a call after 2.5 s, or after 35 s with `--slow`.",
  ),
  must(
    "call.error-code",
    "CG",
    "An error envelope gives the application an error with the envelope's code.",
    "Answers with each of the protocol's codes, with a code of its own and with none.",
  ),
  must(
    "call.no-envelope",
    "CU",
    "A reply that is no envelope, or no reply, gives the application an error.",
    "Answers with HTML, with nothing, with other JSON and with half of an envelope, and breaks the connection.",
  ),
  must(
    "call.unknown-fields",
    "CU",
    "Fields that the client does not know do not make a reply fail.",
    "Adds fields to the envelope, to the result and to an error.",
  ),
  should(
    "call.whole-result",
    "U",
    "The application gets every field of a result, also those that the client does not know.",
    "Adds a field to the result, and compares the whole of it.",
  ),
  must(
    "call.cancel",
    "GR",
    "Cancelling a call sends `/cancel` with its `invokeId`, and with no other. pi goes on with a call whose client has only hung up.",
    "Holds two calls, and has the driver cancel one.",
  ),
  must(
    "call.new-address",
    "CG",
    "A client that uses the discovery file sends its calls to a sidecar's new port and token.",
    "Restarts between calls. A call that fails without reaching the new sidecar is asked for again.",
  ),
  should(
    "token.redirect",
    "SU",
    "The token is not sent to another origin that a redirect names.",
    "Redirects calls to a second port on 127.0.0.1, and looks for the token in all that arrives there.",
  ),
  should(
    "token.proxy",
    "U",
    "The token is not sent to the proxy that `HTTP_PROXY` names.",
    "Starts the driver with that variable set to a port on 127.0.0.1, and looks for the token in all that arrives there.",
  ),
];

const TRANSCRIPT = [
  must(
    "transcript.fold",
    "CU",
    "The application's view is the fold of the conversation's stored events.",
    "Compares the view after a short and a long history, live turns, new versions, repeats, late turns, other parts than text, each form of an event and a tool call that ends. A driver also gets a large turn and a random log.",
  ),
  must(
    "transcript.previews",
    "CU",
    "Previews never enter the view, and cost no stored event. On a page, a preview gives way to its next frame, its turn or a result.",
    "Sends previews, which have no id, before and after their turns, before a result and before a break.",
  ),
  must(
    "transcript.breaks",
    "U",
    "The view is the fold of the stored events after any break, and when events arrive while the history is read.",
    "Stores events between the history and the stream, during a read of the history, and during each kind of break.",
  ),
  ...whileLive("transcript", "conversation"),
];

export const CLIENT_REQUIREMENTS = [...SSE, ...RECONNECT, ...RESUME, ...SYNC, ...CALL, ...TRANSCRIPT];
