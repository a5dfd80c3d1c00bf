import { createGzip } from "node:zlib";
import type { Response } from "express";
import { Refusal } from "../../../mock-server/core/refusal.ts";
import type { SseEvent } from "../../../mock-server/core/streams.ts";
import {
  boundedQueue,
  changeEvent,
  changeFrame,
  changeResult,
  changeStream,
  changeWire,
  flushedOnABeat,
  intercept,
  lostItsClient,
  mergeLiveEvents,
  never,
  resumed,
} from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { every, later, pause } from "../world.ts";
import { defect } from "./defect.ts";

const announceAlso = (when: (ending: string, started: boolean) => boolean): Changes => ({
  "invocation.announceEnd": (announce) => (call) => {
    announce(call);
    if (when(String(call.ending), call.started)) announce({ ...call, started: true });
  },
});

const dropLive = (drop: (event: SseEvent, before: SseEvent | undefined) => boolean): Changes => ({
  "events.broadcast"(broadcast) {
    const lastOfName = new Map<string, SseEvent>();
    return (event) => {
      if (!drop(event, lastOfName.get(event.name))) broadcast(event);
      lastOfName.set(event.name, event);
    };
  },
});

const heartbeats = (schedule: (ms: number) => number[]): Changes => ({
  "streams.heartbeat":
    (_, { settings }) =>
    (stream) => {
      const stops = schedule(Number(settings.heartbeatMs)).map((ms) => later(ms, () => stream.write(": ping\n\n")));
      return () => {
        for (const stop of stops) stop();
      };
    },
});

/** Leaves events out while a client's socket has been full for a while, and `forGood` from then on. */
const whileBackedUp = (forGood: () => boolean): Changes => ({
  "streams.open": (open) => (wire, req) => {
    let [waiting, muted] = [0, false];
    const write = async (piece: string | Uint8Array) => {
      await wire.write(piece);
      waiting -= piece.length;
    };
    const stream = open({ ...wire, write }, req);
    function send(event: SseEvent): void {
      muted = (muted && forGood()) || waiting > 4 * 2 ** 20;
      if (muted) return;
      waiting += event.data.length;
      stream.send(event);
    }
    return { ...stream, send };
  },
});

function leaksStreams(code: string): Changes {
  const opened = new WeakMap<object, number>();
  return changeResult("GET /events", (subscribe, _, { events }) => {
    opened.set(events, (opened.get(events) ?? 0) + 1);
    if (Number(opened.get(events)) > 500) throw new Refusal(code, "Too many clients");
    return subscribe;
  });
}

export default [
  defect("events.opens", "sends the stream as text/plain", "the type of the stream", {
    "streams.headers": () => ({ "content-type": "text/plain" }),
  }),
  defect(
    "events.headers-at-once",
    "sends the headers with the first event",
    "GET /events got no headers",
    changeWire((wire) => {
      let sendHeaders: (() => void) | undefined;
      return {
        open(status, headers) {
          sendHeaders = () => wire.open(status, headers);
        },
        write(text) {
          if (!String(text).includes("data:")) return;
          sendHeaders?.();
          sendHeaders = undefined;
          return wire.write(text);
        },
      };
    }),
  ),
  defect(
    "events.headers-at-once",
    "sends the headers late",
    "had not arrived after 1000 ms",
    changeResult("GET /events", (subscribe) => pause(1200).then(() => subscribe)),
  ),
  defect("events.stays-open", "ends the stream after its replay", "stream was closed soon after it had opened", {
    "streams.heartbeat": () => (stream) => stream.end() ?? (() => {}),
  }),
  defect(
    "events.stays-open",
    "never ends its last event",
    "An event on the stream began and did not end with a blank line",
    {
      "streams.greeting": () => "id: 0\nevent: hello\ndata: {}\n",
      "streams.heartbeat": () => () => () => {},
    },
  ),
  defect(
    "events.heartbeat",
    "sends no heartbeat",
    "carried no comment",
    heartbeats(() => []),
  ),
  defect(
    "events.heartbeat",
    "stops after two beats",
    "carried no comment",
    heartbeats((ms) => [ms, 2 * ms]),
  ),
  defect(
    "events.heartbeat",
    "beats at a third of the rate",
    "heartbeat is too slow",
    heartbeats((ms) => Array.from({ length: 20 }, (_, beat) => 3 * (beat + 1) * ms)),
  ),
  defect("events.heartbeat", "closes an idle stream", "idle stream was closed", {
    "streams.heartbeat":
      (_, { settings }) =>
      (stream) => {
        return later(Number(settings.heartbeatMs), () => stream.end());
      },
  }),
  defect("events.heartbeat", "sends none to a client that resumed", "carried no comment", {
    "streams.heartbeat": (start) => (stream) => (resumed(stream) ? () => {} : start(stream)),
  }),
  defect(
    "events.heartbeat-after-event",
    "stops its timer at an event and never starts it again",
    "carried no comment",
    {
      "streams.heartbeat": (start) => (stream) => {
        const [stop, { write }] = [start(stream), stream];
        stream.write = (text) => {
          if (text.includes("data:")) stop();
          write(text);
        };
        return stop;
      },
    },
  ),
  defect(
    "events.format",
    "gives tool.invoked no id",
    'event "tool.invoked" has no id',
    changeFrame((frame, { name }) => (name === "tool.invoked" ? frame.replace(/^id: .*\n/, "") : frame)),
  ),
  defect(
    "events.format",
    "has ids that are not integers",
    'has the id "e1", which is no integer',
    changeFrame((frame) => frame.replace("id: ", "id: e")),
  ),
  defect(
    "events.format",
    "gives tool.invoked no name",
    "An event has no name",
    changeFrame((frame) => frame.replace("event: tool.invoked\n", "")),
  ),
  defect(
    "events.format",
    "sends data that is not JSON",
    "is not JSON",
    changeFrame((frame) => frame.replace('"ok":true', '"ok":True')),
  ),
  defect("events.ids-rise", "gives two events one id", 'event "tool.invoked" has the id 1, after 1', {
    "events.nextId": (next) => () => Math.ceil(next() / 2),
  }),
  defect("events.prompt", "holds each event until the next", "had not arrived after 1000 ms", {
    "events.broadcast"(broadcast) {
      let held: SseEvent | undefined;
      return (event) => {
        if (held) broadcast(held);
        held = event;
      };
    },
  }),
  defect("events.prompt", "delivers two seconds late", "had not arrived after 1000 ms", {
    "events.broadcast": (broadcast) => (event) => void later(2000, () => broadcast(event)),
  }),
  defect(
    "events.gzip",
    "compresses without flushing",
    "had not arrived after 1000 ms",
    intercept((req, res) => {
      if (req.path !== "/events" || req.headers["accept-encoding"] !== "gzip") return;
      const [gzip, write] = [createGzip(), res.write.bind(res)];
      gzip.on("data", write);
      Object.assign(res.setHeader("content-encoding", "gzip"), { write: (text: string) => gzip.write(text) });
    }),
  ),
  defect(
    "events.every-client",
    "serves ten clients at most",
    "An event caused after the stream opened did not arrive",
    {
      "events.subscribe":
        (subscribe, { events }) =>
        (stream) =>
          events.subscribers.size < 10 ? subscribe(stream) : undefined,
    },
  ),
  defect(
    "events.every-client",
    "forgets all clients when one leaves",
    "An event caused after the stream opened did not arrive",
    intercept(
      (req, res, { events }) => void (req.path === "/events" && res.on("close", () => events.subscribers.clear())),
    ),
  ),
  defect(
    "events.same-ids",
    "numbers events for each client",
    "the id of one event for a second client",
    changeStream(({ send }) => {
      let count = 0;
      return { send: (event) => send({ ...event, id: ++count }) };
    }),
  ),
  defect(
    "events.payload-intact",
    "fills its frames in with String.replace",
    "the data in the live stream",
    changeFrame((_, { id, name, data }) => `id: ${id}\nevent: ${name}\ndata: @\n\n`.replace("@", data)),
  ),
  defect(
    "events.payload-intact",
    "strips every field named token",
    "the data in the live stream",
    changeFrame((frame) => frame.replace(/"token":[^,]*,/, "")),
  ),
  defect("events.payload-intact", "sends {} for a payload that is falsy", "the data in the live stream", {
    "events.push": (push) => (name, payload) => push(name, payload || {}),
  }),
  defect(
    "events.payload-intact",
    "drops large events",
    "events the live stream holds",
    dropLive(({ data }) => data.length > 65_536),
  ),
  defect(
    "events.last-of-name",
    "keeps the first of a burst",
    "last event of one name did not arrive",
    dropLive((_, before) => before !== undefined && before.name !== "tool.invoked"),
  ),
  defect(
    "events.last-of-name",
    "drops an event that repeats the last",
    "An event that repeats the one before did not arrive",
    dropLive(({ data }, before) => data === before?.data),
  ),
  defect(
    "events.invoked-on-result",
    "announces another toolCallId",
    "the tool.invoked of the call",
    changeEvent("tool.invoked", (event) => ({ ...event, toolCallId: "other" })),
  ),
  defect(
    "events.shapes",
    "leaves out cancelled when it is false",
    'event "tool.invoked" has data in which $.cancelled is missing',
    changeEvent("tool.invoked", (event) => ({ ...event, cancelled: event.cancelled || undefined })),
  ),
  defect(
    "events.invoked-on-result",
    "announces a result twice",
    "the number of tool.invoked events for the call",
    announceAlso((ending) => ending === "result"),
  ),
  defect(
    "events.invoked-on-error",
    "does not announce an error",
    "the number of tool.invoked events for the call",
    changeEvent("tool.invoked", (event) => (event.ok ? event : undefined)),
  ),
  defect(
    "events.invoked-on-error",
    "announces an error as ok",
    "the tool.invoked of the call",
    changeEvent("tool.invoked", (event) => ({ ...event, ok: true })),
  ),
  defect("events.invoked-on-cancel", "announces a time-out as an error", "the tool.invoked of the call", {
    "invocation.announceEnd": (announce) => (call) =>
      announce(call.ending === "timeout" ? { ...call, ending: "error" } : call),
  }),
  defect(
    "events.invoked-on-cancel",
    "announces again when a stubborn tool ends",
    "the number of tool.invoked events for the call",
    {
      "invocation.runTool": (run, parts) => (call) =>
        run(call).then((result) => {
          if (call.signal.aborted) parts.invocation.announceEnd({ ...call, ending: "result" });
          return result;
        }),
    },
  ),
  defect(
    "events.invoked-on-disconnect",
    "announces nothing when the client has gone",
    "the number of tool.invoked events for the call",
    {
      "invocation.announceEnd": (announce) => (call) => (lostItsClient(call) ? undefined : announce(call)),
    },
  ),
  defect(
    "events.invoked-only-if-run",
    "announces a denial",
    "A call that never ran has a tool.invoked",
    announceAlso((ending) => ending === "denial"),
  ),
  defect(
    "events.invoked-only-if-run",
    "announces a cancel during authorization",
    "A call that never ran has a tool.invoked",
    announceAlso((ending, started) => ending === "cancel" && !started),
  ),
  defect(
    "events.progress",
    "drops the second update",
    "the steps in a call's tool.progress events",
    changeEvent("tool.progress", (event) => (JSON.stringify(event.partial).includes('"step":2') ? undefined : event)),
  ),
  defect(
    "events.shapes",
    "leaves out the toolCallId of progress",
    'event "tool.progress" has data in which $.toolCallId is missing',
    changeEvent("tool.progress", (event) => ({ ...event, toolCallId: undefined })),
  ),
  defect("events.progress", "reports progress after the end", "the steps in a call's tool.progress events", {
    "invocation.announceProgress": (announce) => (call, partial) => void pause(60).then(() => announce(call, partial)),
  }),
  defect("events.progress-live", "holds progress until the call ends", "had not arrived after 1000 ms", {
    "invocation.announceProgress": (announce) => (call, partial) =>
      call.signal.addEventListener("abort", () => announce(call, partial)),
  }),
  defect(
    "events.invoked-live",
    "merges live events by name",
    "had their tool.invoked delivered live",
    mergeLiveEvents(),
  ),
  defect("events.stalled-reader", "waits for its slowest client", "POST /tools/conformance-emit got no reply", {
    "streams.isStalled": () => () => false,
    prepare({ server, invocation }) {
      const [replies, { perform }] = [new Set<Response>(), invocation];
      server.http.on("request", (req, res) => req.url?.startsWith("/events") && replies.add(res as Response));
      invocation.perform = async (call) => {
        await pause(5);
        return [...replies].some((res) => res.writableNeedDrain) ? never() : perform(call);
      };
    },
  }),
  defect(
    "events.drops-stalled-reader",
    "buffers without end",
    "A client that had not read any of 128 MiB was still connected",
    { "streams.isStalled": () => () => false },
  ),
  defect(
    "events.prompt",
    "flushes only on a beat",
    "arrived only with the next heartbeat",
    flushedOnABeat(() => true),
  ),
  defect("events.prompt", "looks for new events once a beat", "arrived only with the next heartbeat", {
    "events.broadcast"(broadcast, { settings, server }) {
      const waiting: SseEvent[] = [];
      server.http.on(
        "close",
        every(Number(settings.heartbeatMs), () => waiting.splice(0).forEach(broadcast)),
      );
      return (event) => void waiting.push(event);
    },
  }),
  defect(
    "events.progress-live",
    "flushes progress only on a beat",
    "arrived only with the next heartbeat",
    flushedOnABeat(({ name }) => name === "tool.progress"),
  ),
  defect(
    "events.headers-at-once",
    "sends the headers with the first beat",
    "arrived only with the next heartbeat",
    changeResult("GET /events", (subscribe, _, { settings }) =>
      pause(Number(settings.heartbeatMs)).then(() => subscribe),
    ),
  ),
  defect(
    "events.payload-intact",
    "splits data at every kind of line break",
    "the data in the live stream",
    changeFrame((frame) => frame.replace(/[\u0085\u2028\u2029]/g, "\ndata: ")),
  ),
  defect("events.payload-intact", "cuts a name at its first colon", "events the live stream holds", {
    "events.push": (push) => (name, payload) => push(name.split(":")[0] ?? "", payload),
  }),
  defect(
    "events.invoked-on-result",
    "trims the invokeId",
    "the number of tool.invoked events for the call",
    changeEvent("tool.invoked", (event) => ({ ...event, invokeId: String(event.invokeId).trim() })),
  ),
  defect(
    "events.no-loss",
    "drops what does not fit in a queue of 286",
    "a client that read a burst went on without the last",
    boundedQueue("/events", 286, () => {}),
  ),
  defect(
    "events.no-loss",
    "drops events for a client that has paused",
    "a client that had paused went on without the last",
    {
      "streams.isStalled": () => () => false,
      ...whileBackedUp(() => false),
    },
  ),
  defect(
    "events.no-loss",
    "mutes a slow client for good",
    "a client that had paused stayed open, and carried no more events",
    {
      "streams.isStalled": () => () => false,
      ...whileBackedUp(() => true),
    },
  ),
  defect(
    "events.frees-streams",
    "never frees a stream's slot, and answers 503 after 500",
    "streams had been opened and closed",
    leaksStreams("no_context"),
  ),
  defect("events.frees-streams", "frees no slot of a stream that was reset", "streams had been opened and closed", {
    prepare({ server }) {
      let taken = 0;
      server.app.use("/events", (req, res, next) => {
        if (++taken > 256) return void res.status(429).json({ ok: false, error: "Full", code: "rate_limited" });
        req.socket.once("end", () => taken--);
        next();
      });
    },
  }),
  defect("events.long-lived", "ends every stream after 30 s", "The stream was closed", {
    "streams.heartbeat": (start) => (stream) => {
      later(30_000, () => stream.end());
      return start(stream);
    },
  }),
  defect("events.heartbeat", "beats only when nothing else has happened", "carried no comment", {
    prepare({ server, streams }) {
      const { heartbeat } = streams;
      streams.heartbeat = (stream) => {
        let stop = heartbeat(stream);
        server.http.on("request", () => {
          stop();
          stop = heartbeat(stream);
        });
        return () => stop();
      };
    },
  }),
];
