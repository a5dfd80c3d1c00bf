import { createGzip } from "node:zlib";
import type { Response } from "express";
import type { SseEvent } from "../../../mock-server/core/streams.ts";
import {
  changeEvent,
  changeFrame,
  changeResult,
  changeStream,
  changeWire,
  intercept,
  lostItsClient,
  mergeLiveEvents,
  never,
  pause,
  resumed,
} from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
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
      const timers = schedule(Number(settings.heartbeatMs)).map((ms) =>
        setTimeout(() => stream.write(": ping\n\n"), ms).unref(),
      );
      return () => timers.forEach(clearTimeout);
    },
});

export default [
  defect("events.opens", "sends the stream as text/plain", {
    "streams.headers": () => ({ "content-type": "text/plain" }),
  }),
  defect(
    "events.headers-at-once",
    "sends the headers with the first event",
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
    changeResult("GET /events", (subscribe) => pause(1200).then(() => subscribe)),
  ),
  defect("events.stays-open", "ends the stream after its replay", {
    "streams.heartbeat": () => (stream) => stream.end() ?? (() => {}),
  }),
  defect("events.stays-open", "never ends its last event", {
    "streams.greeting": () => "id: 0\nevent: hello\ndata: {}\n",
    "streams.heartbeat": () => () => () => {},
  }),
  defect(
    "events.heartbeat",
    "sends no heartbeat",
    heartbeats(() => []),
  ),
  defect(
    "events.heartbeat",
    "stops after two beats",
    heartbeats((ms) => [ms, 2 * ms]),
  ),
  defect(
    "events.heartbeat",
    "beats at a third of the rate",
    heartbeats((ms) => [3, 6, 9, 12, 15].map((beats) => beats * ms)),
  ),
  defect("events.heartbeat", "closes an idle stream", {
    "streams.heartbeat":
      (_, { settings }) =>
      (stream) => {
        const timer = setTimeout(stream.end, settings.heartbeatMs);
        return () => clearTimeout(timer);
      },
  }),
  defect("events.heartbeat", "sends none to a client that resumed", {
    "streams.heartbeat": (start) => (stream) => (resumed(stream) ? () => {} : start(stream)),
  }),
  defect("events.heartbeat-after-event", "stops its timer at an event and never starts it again", {
    "streams.heartbeat": (start) => (stream) => {
      const [stop, { write }] = [start(stream), stream];
      stream.write = (text) => {
        if (text.includes("data:")) stop();
        write(text);
      };
      return stop;
    },
  }),
  defect(
    "events.format",
    "gives tool.invoked no id",
    changeFrame((frame, { name }) => (name === "tool.invoked" ? frame.replace(/^id: .*\n/, "") : frame)),
  ),
  defect(
    "events.format",
    "has ids that are not integers",
    changeFrame((frame) => frame.replace("id: ", "id: e")),
  ),
  defect(
    "events.format",
    "gives tool.invoked no name",
    changeFrame((frame) => frame.replace("event: tool.invoked\n", "")),
  ),
  defect(
    "events.format",
    "sends data that is not JSON",
    changeFrame((frame) => frame.replace('"ok":true', '"ok":True')),
  ),
  defect("events.ids-rise", "gives two events one id", { "events.nextId": (next) => () => Math.ceil(next() / 2) }),
  defect("events.prompt", "holds each event until the next", {
    "events.broadcast"(broadcast) {
      let held: SseEvent | undefined;
      return (event) => {
        if (held) broadcast(held);
        held = event;
      };
    },
  }),
  defect("events.prompt", "delivers two seconds late", {
    "events.broadcast": (broadcast) => (event) => void setTimeout(broadcast, 2000, event).unref(),
  }),
  defect(
    "events.gzip",
    "compresses without flushing",
    intercept((req, res) => {
      if (req.path !== "/events" || req.headers["accept-encoding"] !== "gzip") return;
      const [gzip, write] = [createGzip(), res.write.bind(res)];
      gzip.on("data", write);
      Object.assign(res.setHeader("content-encoding", "gzip"), { write: (text: string) => gzip.write(text) });
    }),
  ),
  defect("events.every-client", "serves ten clients at most", {
    "events.subscribe":
      (subscribe, { events }) =>
      (stream) =>
        events.subscribers.size < 10 ? subscribe(stream) : undefined,
  }),
  defect(
    "events.every-client",
    "forgets all clients when one leaves",
    intercept(
      (req, res, { events }) => void (req.path === "/events" && res.on("close", () => events.subscribers.clear())),
    ),
  ),
  defect(
    "events.same-ids",
    "numbers events for each client",
    changeStream(({ send }) => {
      let count = 0;
      return { send: (event) => send({ ...event, id: ++count }) };
    }),
  ),
  defect(
    "events.payload-intact",
    "fills its frames in with String.replace",
    changeFrame((_, { id, name, data }) => `id: ${id}\nevent: ${name}\ndata: @\n\n`.replace("@", data)),
  ),
  defect(
    "events.payload-intact",
    "strips every field named token",
    changeFrame((frame) => frame.replace(/"token":"[^"]*",/, "")),
  ),
  defect("events.payload-intact", "sends {} for a payload that is falsy", {
    "events.push": (push) => (name, payload) => push(name, payload || {}),
  }),
  defect(
    "events.payload-intact",
    "drops large events",
    dropLive(({ data }) => data.length > 65_536),
  ),
  defect(
    "events.last-of-name",
    "keeps the first of a burst",
    dropLive((_, before) => before !== undefined && before.name !== "tool.invoked"),
  ),
  defect(
    "events.last-of-name",
    "drops an event that repeats the last",
    dropLive(({ data }, before) => data === before?.data),
  ),
  defect(
    "events.invoked-on-result",
    "announces another toolCallId",
    changeEvent("tool.invoked", (event) => ({ ...event, toolCallId: "other" })),
  ),
  defect(
    "events.invoked-on-result",
    "leaves out cancelled when it is false",
    changeEvent("tool.invoked", (event) => ({ ...event, cancelled: event.cancelled || undefined })),
  ),
  defect(
    "events.invoked-on-result",
    "announces a result twice",
    announceAlso((ending) => ending === "result"),
  ),
  defect(
    "events.invoked-on-error",
    "does not announce an error",
    changeEvent("tool.invoked", (event) => (event.ok ? event : undefined)),
  ),
  defect(
    "events.invoked-on-error",
    "announces an error as ok",
    changeEvent("tool.invoked", (event) => ({ ...event, ok: true })),
  ),
  defect("events.invoked-on-cancel", "announces a time-out as an error", {
    "invocation.announceEnd": (announce) => (call) =>
      announce(call.ending === "timeout" ? { ...call, ending: "error" } : call),
  }),
  defect("events.invoked-on-cancel", "announces again when a stubborn tool ends", {
    "invocation.runTool": (run, parts) => (call) =>
      run(call).then((result) => {
        if (call.signal.aborted) parts.invocation.announceEnd({ ...call, ending: "result" });
        return result;
      }),
  }),
  defect("events.invoked-on-disconnect", "announces nothing when the client has gone", {
    "invocation.announceEnd": (announce) => (call) => (lostItsClient(call) ? undefined : announce(call)),
  }),
  defect(
    "events.invoked-only-if-run",
    "announces a denial",
    announceAlso((ending) => ending === "denial"),
  ),
  defect(
    "events.invoked-only-if-run",
    "announces a cancel during authorization",
    announceAlso((ending, started) => ending === "cancel" && !started),
  ),
  defect(
    "events.progress",
    "drops the second update",
    changeEvent("tool.progress", (event) => (JSON.stringify(event.partial).includes('"step":2') ? undefined : event)),
  ),
  defect(
    "events.progress",
    "leaves out the toolCallId",
    changeEvent("tool.progress", (event) => ({ ...event, toolCallId: undefined })),
  ),
  defect("events.progress", "reports progress after the end", {
    "invocation.announceProgress": (announce) => (call, partial) => void pause(60).then(() => announce(call, partial)),
  }),
  defect("events.progress-live", "holds progress until the call ends", {
    "invocation.announceProgress": (announce) => (call, partial) =>
      call.signal.addEventListener("abort", () => announce(call, partial)),
  }),
  defect("events.invoked-live", "merges live events by name", mergeLiveEvents),
  defect("events.stalled-reader", "waits for its slowest client", {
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
  defect("events.drops-stalled-reader", "buffers without end", { "streams.isStalled": () => () => false }),
];
