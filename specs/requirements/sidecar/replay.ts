import { inProfile } from "../requirement.ts";

const invoke = inProfile("invoke");
const CROWD = "A crowd of clients emits, reconnects, calls, and reads and sets state, all at once.";

export const REPLAY_REQUIREMENTS = [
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
];
