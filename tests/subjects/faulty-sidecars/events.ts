import { createGzip } from "node:zlib";
import type { PartOverrides, SseEvent } from "../../../mock-server/sidecar.ts";
import { changeEvent, changeFrame, fault, intercept, lostItsClient, never, pause } from "./fault.ts";

const announceAlso = (when: (ending: string, started: boolean) => boolean): PartOverrides => ({
  announce: (announce) => ({
    ...announce,
    invoked(call, ending) {
      announce.invoked(call, ending);
      if (when(ending, call.started)) announce.invoked({ ...call, started: true }, ending);
    },
  }),
});

const dropLive = (drop: (event: SseEvent, before: SseEvent | undefined) => boolean): PartOverrides => ({
  broadcast(broadcast) {
    const lastOfName = new Map<string, SseEvent>();
    return (event) => {
      if (!drop(event, lastOfName.get(event.name))) broadcast(event);
      lastOfName.set(event.name, event);
    };
  },
});

const heartbeats = (schedule: (ms: number) => number[]): PartOverrides => ({
  heartbeat:
    (_, { settings }) =>
    (stream) => {
      const timers = schedule(settings.heartbeatMs).map((ms) =>
        setTimeout(() => stream.write(": ping\n\n"), ms).unref(),
      );
      return () => timers.forEach(clearTimeout);
    },
});

/** Merges live events by name, as the protocol allows, which loses some `tool.invoked`. */
export const mergeLiveEvents: PartOverrides = {
  openStream: (open) => (res) => {
    const stream = open(res);
    const waiting = new Map<string, string>();
    let live = false;
    queueMicrotask(() => {
      live = true;
    });
    const flush = () => {
      stream.write([...waiting.values()].join(""));
      waiting.clear();
    };
    const write = (frame: string) => {
      const name = /^event: (.*)$/m.exec(frame)?.[1];
      if (!live || name === undefined) return stream.write(frame);
      if (waiting.size === 0) setTimeout(flush, 40).unref();
      waiting.delete(name);
      waiting.set(name, frame);
    };
    return { ...stream, write };
  },
};

export const EVENT_FAULTS = [
  fault("events.opens", "sends the stream as text/plain", { streamHeaders: () => ({ "content-type": "text/plain" }) }),
  fault("events.headers-at-once", "sends the headers with the first event", {
    transmit: (transmit) => (res, text) => (text.includes("data:") ? transmit(res, text) : undefined),
  }),
  fault("events.headers-at-once", "sends the headers late", {
    subscribe: (subscribe) => (req, res) => void setTimeout(subscribe, 1200, req, res).unref(),
  }),
  fault("events.stays-open", "ends the stream after its replay", {
    heartbeat: () => (stream) => stream.end() ?? (() => {}),
  }),
  fault("events.stays-open", "never ends its last event", {
    greeting: () => "id: 0\nevent: hello\ndata: {}\n",
    heartbeat: () => () => () => {},
  }),
  fault(
    "events.heartbeat",
    "sends no heartbeat",
    heartbeats(() => []),
  ),
  fault(
    "events.heartbeat",
    "stops after two beats",
    heartbeats((ms) => [ms, 2 * ms]),
  ),
  fault(
    "events.heartbeat",
    "beats at a third of the rate",
    heartbeats((ms) => [3, 6, 9, 12, 15].map((beats) => beats * ms)),
  ),
  fault("events.heartbeat", "closes an idle stream", {
    heartbeat:
      (_, { settings }) =>
      (stream) => {
        const timer = setTimeout(stream.end, settings.heartbeatMs);
        return () => clearTimeout(timer);
      },
  }),
  fault("events.heartbeat", "sends none to a client that resumed", {
    heartbeat: (start) => (stream) => (stream.res.req.headers["last-event-id"] ? () => {} : start(stream)),
  }),
  fault("events.heartbeat-after-event", "stops its timer at an event and never starts it again", {
    heartbeat: (start) => (stream) => {
      const [stop, { write }] = [start(stream), stream];
      stream.write = (text) => {
        if (text.includes("data:")) stop();
        write(text);
      };
      return stop;
    },
  }),
  fault(
    "events.format",
    "gives tool.invoked no id",
    changeFrame((frame, { name }) => (name === "tool.invoked" ? frame.replace(/^id: .*\n/, "") : frame)),
  ),
  fault(
    "events.format",
    "has ids that are not integers",
    changeFrame((frame) => frame.replace("id: ", "id: e")),
  ),
  fault(
    "events.format",
    "gives tool.invoked no name",
    changeFrame((frame) => frame.replace("event: tool.invoked\n", "")),
  ),
  fault(
    "events.format",
    "sends data that is not JSON",
    changeFrame((frame) => frame.replace('"ok":true', '"ok":True')),
  ),
  fault("events.ids-rise", "gives two events one id", { nextEventId: (next) => () => Math.ceil(next() / 2) }),
  fault("events.prompt", "holds each event until the next", {
    broadcast(broadcast) {
      let held: Required<SseEvent> | undefined;
      return (event) => {
        if (held) broadcast(held);
        held = event;
      };
    },
  }),
  fault("events.prompt", "delivers two seconds late", {
    broadcast: (broadcast) => (event) => void setTimeout(broadcast, 2000, event).unref(),
  }),
  fault(
    "events.gzip",
    "compresses without flushing",
    intercept((req, res) => {
      if (req.path !== "/events" || req.headers["accept-encoding"] !== "gzip") return;
      const [gzip, write] = [createGzip(), res.write.bind(res)];
      gzip.on("data", write);
      Object.assign(res.setHeader("content-encoding", "gzip"), { write: (text: string) => gzip.write(text) });
    }),
  ),
  fault("events.every-client", "serves ten clients at most", {
    subscribe:
      (subscribe, { subscribers, openStream }) =>
      (req, res) =>
        subscribers.size < 10 ? subscribe(req, res) : void openStream(res),
  }),
  fault(
    "events.every-client",
    "forgets all clients when one leaves",
    intercept(
      (req, res, { subscribers }) => void (req.path === "/events" && res.on("close", () => subscribers.clear())),
    ),
  ),
  fault("events.same-ids", "numbers events for each client", {
    openStream: (open) => (res) => {
      const stream = open(res);
      let count = 0;
      return { ...stream, write: (frame) => stream.write(frame.replace(/^id: \d+/, () => `id: ${++count}`)) };
    },
  }),
  fault(
    "events.payload-intact",
    "fills its frames in with String.replace",
    changeFrame((_, { id, name, data }) => `id: ${id}\nevent: ${name}\ndata: @\n\n`.replace("@", data)),
  ),
  fault(
    "events.payload-intact",
    "strips every field named token",
    changeFrame((frame) => frame.replace(/"token":"[^"]*",/, "")),
  ),
  fault("events.payload-intact", "sends {} for a payload that is falsy", {
    pushEvent: (push) => (name, payload) => push(name, payload || {}),
  }),
  fault(
    "events.payload-intact",
    "drops large events",
    dropLive(({ data }) => data.length > 65_536),
  ),
  fault(
    "events.last-of-name",
    "keeps the first of a burst",
    dropLive((_, before) => before !== undefined && before.name !== "tool.invoked"),
  ),
  fault(
    "events.last-of-name",
    "drops an event that repeats the last",
    dropLive(({ data }, before) => data === before?.data),
  ),
  fault(
    "events.invoked-on-result",
    "announces another toolCallId",
    changeEvent("tool.invoked", (event) => ({ ...event, toolCallId: "other" })),
  ),
  fault(
    "events.invoked-on-result",
    "leaves out cancelled when it is false",
    changeEvent("tool.invoked", (event) => ({ ...event, cancelled: event.cancelled || undefined })),
  ),
  fault(
    "events.invoked-on-result",
    "announces a result twice",
    announceAlso((ending) => ending === "result"),
  ),
  fault(
    "events.invoked-on-error",
    "does not announce an error",
    changeEvent("tool.invoked", (event) => (event.ok ? event : undefined)),
  ),
  fault(
    "events.invoked-on-error",
    "announces an error as ok",
    changeEvent("tool.invoked", (event) => ({ ...event, ok: true })),
  ),
  fault("events.invoked-on-cancel", "announces a time-out as an error", {
    announce: (announce) => ({
      ...announce,
      invoked: (call, ending) => announce.invoked(call, ending === "timeout" ? "error" : ending),
    }),
  }),
  fault("events.invoked-on-cancel", "announces again when a stubborn tool ends", {
    runTool: (run, context) => (call) =>
      run(call).then((result) => {
        if (call.signal.aborted) context.announce.invoked(call, "result");
        return result;
      }),
  }),
  fault("events.invoked-on-disconnect", "announces nothing when the client has gone", {
    announce: (announce) => ({
      ...announce,
      invoked: (call, ending) => (lostItsClient(call) ? undefined : announce.invoked(call, ending)),
    }),
  }),
  fault(
    "events.invoked-only-if-run",
    "announces a denial",
    announceAlso((ending) => ending === "denial"),
  ),
  fault(
    "events.invoked-only-if-run",
    "announces a cancel during authorization",
    announceAlso((ending, started) => ending === "cancel" && !started),
  ),
  fault(
    "events.progress",
    "drops the second update",
    changeEvent("tool.progress", (event) => (JSON.stringify(event.partial).includes('"step":2') ? undefined : event)),
  ),
  fault(
    "events.progress",
    "leaves out the toolCallId",
    changeEvent("tool.progress", (event) => ({ ...event, toolCallId: undefined })),
  ),
  fault("events.progress", "reports progress after the end", {
    announce: (announce) => ({
      ...announce,
      progress: (call, partial) => void pause(60).then(() => announce.progress(call, partial)),
    }),
  }),
  fault("events.progress-live", "holds progress until the call ends", {
    announce: (announce) => ({
      ...announce,
      progress: (call, partial) => call.signal.addEventListener("abort", () => announce.progress(call, partial)),
    }),
  }),
  fault("events.invoked-live", "merges live events by name", mergeLiveEvents),
  fault("events.stalled-reader", "waits for its slowest client", {
    isStalled: () => () => false,
    perform:
      (perform, { subscribers }) =>
      async (call) => {
        await pause(5);
        return [...subscribers].some(({ res }) => res.writableNeedDrain) ? never() : perform(call);
      },
  }),
  fault("events.drops-stalled-reader", "buffers without end", { isStalled: () => () => false }),
];
