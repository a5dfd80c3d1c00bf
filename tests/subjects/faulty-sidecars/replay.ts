import type { Request } from "express";
import { type Context, type PartOverrides, Refusal, type SseEvent } from "../../../mock-server/sidecar.ts";
import { fault } from "./fault.ts";

type Logged = Required<SseEvent>;

export const changeReplay = (
  change: (replay: Logged[], cursor: number | undefined, all: Logged[]) => Logged[],
): PartOverrides => ({
  log: (log) => ({ ...log, after: (cursor) => change(log.after(cursor), cursor, log.after(undefined)) }),
});

export const isEvicted = (cursor: number | undefined, [oldest]: Logged[]) =>
  cursor !== undefined && oldest !== undefined && cursor < oldest.id;

const refuseCursor = (refused: (req: Request, context: Context) => boolean): PartOverrides => ({
  subscribe: (subscribe, context) => (req, res) => {
    if (refused(req, context)) throw new Refusal("bad_request", "Bad Last-Event-ID");
    subscribe(req, res);
  },
});

const retainEvents = (events: number): PartOverrides => ({ retention: (retention) => ({ ...retention, events }) });

export const REPLAY_FAULTS = [
  fault("replay.after-cursor", "replays the cursor's own event", {
    cursor: (read) => (req) => (read(req) === undefined ? undefined : Number(read(req)) - 1),
  }),
  fault(
    "replay.after-cursor",
    "skips the first event after the cursor",
    changeReplay((replay) => replay.slice(2)),
  ),
  fault("replay.after-cursor", "ignores the cursor", { cursor: () => () => undefined }),
  fault(
    "replay.after-cursor",
    "compares ids as text",
    changeReplay((_, cursor, all) => all.filter(({ id }) => String(id) > String(cursor ?? ""))),
  ),
  fault("replay.after-cursor", "logs nothing while nobody listens", {
    pushEvent:
      (push, { subscribers }) =>
      (name, payload) =>
        subscribers.size > 0 ? push(name, payload) : undefined,
  }),
  fault(
    "replay.after-cursor",
    "takes the cursor 0 for none, and replays nothing without one",
    changeReplay((replay, cursor) => (cursor ? replay : [])),
  ),
  fault(
    "replay.unchanged",
    "keeps no tool.progress",
    changeReplay((replay) => replay.filter(({ name }) => name !== "tool.progress")),
  ),
  fault(
    "replay.unchanged",
    "encodes replayed data twice",
    changeReplay((replay) => replay.map((event) => ({ ...event, data: JSON.stringify(event.data) }))),
  ),
  fault(
    "replay.unchanged",
    "keeps only the newest state.changed",
    changeReplay((replay) =>
      replay.filter(
        (event) => event.name !== "state.changed" || event === replay.findLast(({ name }) => name === event.name),
      ),
    ),
  ),
  fault(
    "replay.retains-bytes",
    "keeps no event over 1 MiB",
    changeReplay((replay) => replay.filter(({ data }) => data.length < 2 ** 20)),
  ),
  fault(
    "replay.unmerged",
    "replays only the last of each name",
    changeReplay((replay) => replay.filter((event) => event === replay.findLast(({ name }) => name === event.name))),
  ),
  fault("replay.seam", "subscribes a moment after it replays", {
    subscribe:
      (subscribe, { subscribers }) =>
      (req, res) => {
        subscribe(req, res);
        const stream = [...subscribers].at(-1);
        if (!stream || !req.headers["last-event-id"]) return;
        subscribers.delete(stream);
        setTimeout(() => res.closed || subscribers.add(stream), 100).unref();
      },
  }),
  fault("replay.retains-count", "retains 255 events", retainEvents(255)),
  fault("replay.retains-count", "retains 200, and replays nothing after an evicted id", [
    retainEvents(200),
    changeReplay((replay, cursor, all) => (isEvicted(cursor, all) ? [] : replay)),
  ]),
  fault("replay.retains-bytes", "retains 1 MiB", {
    retention: (retention) => ({ ...retention, bytes: retention.bytes / 2 }),
  }),
  fault(
    "replay.unreadable-id",
    "refuses an id that is no number",
    refuseCursor((req) => req.headers["last-event-id"] === "abc"),
  ),
  fault("replay.future-id", "holds live events back until they pass the cursor", {
    openStream: (open) => (res) => {
      const stream = open(res);
      const cursor = Number(res.req.headers["last-event-id"]);
      return {
        ...stream,
        write: (frame) => (Number(/^id: (\d+)/.exec(frame)?.[1]) <= cursor ? undefined : stream.write(frame)),
      };
    },
  }),
  fault(
    "replay.evicted-id",
    "refuses an evicted id",
    refuseCursor((req, { cursor, log }) => isEvicted(cursor(req), log.after(undefined))),
  ),
  fault(
    "replay.without-cursor",
    "sends a new client nothing",
    changeReplay((replay, cursor) => (cursor === undefined ? [] : replay)),
  ),
  fault("model.sequences", "announces nothing more for an id that was once cancelled", {
    announce(announce) {
      const cancelled = new Set<string>();
      return {
        ...announce,
        invoked(call, ending) {
          if (!cancelled.has(call.invokeId)) announce.invoked(call, ending);
          if (ending === "cancel") cancelled.add(call.invokeId);
        },
      };
    },
  }),
  fault(
    "model.sequences",
    "replays only the newest three events",
    changeReplay((replay) => replay.slice(-3)),
  ),
];
