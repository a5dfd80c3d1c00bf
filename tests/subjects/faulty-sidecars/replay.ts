import type { Request } from "../../../mock-server/core/exchange.ts";
import { Refusal } from "../../../mock-server/core/refusal.ts";
import {
  changeReplay,
  changeResult,
  changeStream,
  flushedOnABeat,
  intercept,
  isEvicted,
  resumed,
} from "../variant/changes.ts";
import type { Changes, Parts } from "../variant/start.ts";
import { world } from "../world.ts";
import { defect } from "./defect.ts";

const refuseCursor = (refused: (req: Request, parts: Parts) => boolean) =>
  changeResult("GET /events", (subscribe, req, parts) => {
    if (refused(req, parts)) throw new Refusal("bad_request", "Bad Last-Event-ID");
    return subscribe;
  });

const retainEvents = (events: number): Changes => ({ "events.retention": (retention) => ({ ...retention, events }) });

/** Mishandles the first emitted event after the replay, for every twentieth client that resumes. */
const atOneSeamInTwenty = (mishandle: (send: () => void) => unknown): Changes => ({
  "events.subscribe"(subscribe) {
    let reconnects = 0;
    return (stream) => {
      let due = false;
      const send: typeof stream.send = (event) => {
        if (!due || !/^conformance-/.test(event.name)) return stream.send(event);
        due = false;
        mishandle(() => stream.send(event));
      };
      subscribe({ ...stream, send });
      due = resumed(stream) && ++reconnects % 20 === 0;
    };
  },
});

export default [
  defect("replay.after-cursor", "replays the cursor's own event", "holds the event", {
    "events.cursor": (read) => (req) => (read(req) === undefined ? undefined : Number(read(req)) - 1),
  }),
  defect(
    "replay.after-cursor",
    "skips the first event after the cursor",
    "the replay holds",
    changeReplay((replay) => replay.slice(2)),
  ),
  defect("replay.after-cursor", "ignores the cursor", "holds the event", { "events.cursor": () => () => undefined }),
  defect(
    "replay.after-cursor",
    "compares ids as text",
    "holds the event",
    changeReplay((_, cursor, all) => all.filter(({ id }) => String(id) > String(cursor ?? ""))),
  ),
  defect("replay.after-cursor", "logs nothing while nobody listens", "the replay holds", {
    "events.push":
      (push, { events }) =>
      (name, payload) =>
        events.subscribers.size > 0 ? push(name, payload) : undefined,
  }),
  defect(
    "replay.after-cursor",
    "takes the cursor 0 for none, and replays nothing without one",
    "the replay holds",
    changeReplay((replay, cursor) => (cursor ? replay : [])),
  ),
  defect(
    "replay.unchanged",
    "keeps no tool.progress",
    "the replay for the first client",
    changeReplay((replay) => replay.filter(({ name }) => name !== "tool.progress")),
  ),
  defect(
    "replay.unchanged",
    "encodes replayed data twice",
    "the replay for the first client",
    changeReplay((replay) => replay.map((event) => ({ ...event, data: JSON.stringify(event.data) }))),
  ),
  defect(
    "replay.unchanged",
    "keeps only the newest state.changed",
    "the replay for the first client",
    changeReplay((replay) =>
      replay.filter(
        (event) => event.name !== "state.changed" || event === replay.findLast(({ name }) => name === event.name),
      ),
    ),
  ),
  defect(
    "replay.retains-bytes",
    "keeps no event over 1 MiB",
    "which of 5 events the replay holds",
    changeReplay((replay) => replay.filter(({ data }) => data.length < 2 ** 20)),
  ),
  defect(
    "replay.unmerged",
    "replays only the last of each name",
    "the data in the replay",
    changeReplay((replay) => replay.filter((event) => event === replay.findLast(({ name }) => name === event.name))),
  ),
  defect("replay.seam", "subscribes a moment after it replays", "the ids of the emitted events", {
    "events.subscribe":
      (subscribe, { events: { subscribers, published } }) =>
      (stream) => {
        subscribe(stream);
        if (!resumed(stream)) return;
        subscribers.delete(stream);
        // The moment ends with the next emitted event, so what is lost does not depend on the machine's speed.
        const off = published.on(({ name }) => {
          if (!name.startsWith("conformance")) return;
          off();
          queueMicrotask(() => subscribers.add(stream));
        });
        stream.request.onClose(off);
      },
  }),
  defect("replay.retains-count", "retains 255 events", "Only the newest 255 events were replayed", retainEvents(255)),
  defect("replay.retains-count", "retains 200, and replays nothing after an evicted id", "which of 300 events", [
    retainEvents(200),
    changeReplay((replay, cursor, all) => (isEvicted(cursor, all) ? [] : replay)),
  ]),
  defect("replay.retains-bytes", "retains 1 MiB", "which of 5 events the replay holds", {
    "events.retention": (retention) => ({ ...retention, bytes: retention.bytes / 2 }),
  }),
  defect(
    "replay.unreadable-id",
    "refuses an id that is no number",
    "with Last-Event-ID: abc answered 400 bad_request",
    refuseCursor((req) => req.headers["last-event-id"] === "abc"),
  ),
  defect(
    "replay.future-id",
    "holds live events back until they pass the cursor",
    "An event caused after the stream opened did not arrive",
    changeStream(({ send, request }) => ({
      send: (event) => (Number(event.id) <= Number(request.headers["last-event-id"]) ? undefined : send(event)),
    })),
  ),
  defect(
    "replay.evicted-id",
    "refuses an evicted id",
    "answered 400 bad_request",
    refuseCursor((req, { events }) => isEvicted(events.cursor(req), events.after())),
  ),
  defect(
    "replay.without-cursor",
    "sends a new client nothing",
    "the ids of two earlier events that a new client is sent",
    changeReplay((replay, cursor) => (cursor === undefined ? [] : replay)),
  ),
  defect(
    "replay.after-cursor",
    "replays in any order",
    "the replay holds",
    changeReplay((replay) => replay.toSorted((a, b) => ((Number(a.id) * 7) % 5) - ((Number(b.id) * 7) % 5))),
  ),
  defect(
    "replay.after-cursor",
    "knows the header only in lower case",
    "holds the event",
    intercept((req) => void (req.rawHeaders.includes("last-event-id") || delete req.headers["last-event-id"])),
  ),
  defect(
    "replay.prompt",
    "flushes the replay only on a beat",
    "arrived only with the next heartbeat",
    flushedOnABeat((_, isReplay) => isReplay),
  ),
  defect(
    "replay.seam",
    "loses the first live event in 1 of 20 reconnects",
    "the ids of the emitted events",
    atOneSeamInTwenty(() => {}),
  ),
  defect(
    "replay.seam",
    "repeats the first live event in 1 of 20 reconnects",
    "the ids of the emitted events",
    atOneSeamInTwenty((send) => [send(), send()]),
  ),
  defect("replay.retains-old", "forgets events after 30 s", "the replay of events that are 36 s old holds", {
    events({ append, after }) {
      const born = new Map<unknown, number>();
      return {
        append(name, data) {
          const event = append(name, data);
          born.set(event.id, world.clock.now());
          return event;
        },
        after: (cursor) => after(cursor).filter(({ id }) => world.clock.now() - Number(born.get(id)) < 30_000),
      };
    },
  }),
  defect("replay.retains-bytes", "clears its log when that is full", "the replay holds", {
    "events.append":
      (append, { events }) =>
      (name, data) => {
        if (events.after().reduce((bytes, event) => bytes + event.data.length, data.length) > 2 * 1024 * 1024)
          events.clear();
        return append(name, data);
      },
  }),
];
