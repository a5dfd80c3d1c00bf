// Numbered events, their replay and their live broadcast.
import type { AdapterEmit, StreamEvent } from "../../specs/conversation/contract.ts";
import { emitter } from "./async.ts";
import type { Request } from "./exchange.ts";
import { toJson } from "./json.ts";
import type { SseEvent, Stream } from "./streams.ts";

type LoggedEvent = Required<SseEvent>;
export type EventLog = ReturnType<typeof createEventLog>;

/** A request's `Last-Event-ID`, if it has a readable one. */
export function cursorOf({ headers }: Request): number | undefined {
  const text = String(headers["last-event-id"]);
  return /^-?\d+$/.test(text) ? Number(text) : undefined;
}

/** `retention` is how many of the newest events it keeps, and how much data at most. */
export function createEventLog(retention = { events: Infinity, bytes: Infinity }) {
  let lastId = 0;
  let retained: LoggedEvent[] = [];
  let bytes = 0;
  const log = {
    retention,
    subscribers: new Set<Stream>(),
    published: emitter<LoggedEvent>(),
    subscribed: emitter(),
    nextId: () => ++lastId,
    cursor: cursorOf,
    /** Never more than its bytes, which cost a browser more to count. */
    sizeOf: (data: string) => data.length,
    append(name: string, data: string): LoggedEvent {
      const event = { id: log.nextId(), name, data };
      retained.push(event);
      bytes += log.sizeOf(data);
      while (retained.length > log.retention.events || bytes > log.retention.bytes) {
        const oldest = retained.shift();
        bytes -= oldest ? log.sizeOf(oldest.data) : bytes;
      }
      return event;
    },
    /** The retained events after a cursor, or all of them. */
    after: (cursor?: number): SseEvent[] => retained.filter(({ id }) => cursor === undefined || id > cursor),
    /** Forgets every event. Ids go on rising. */
    clear(): void {
      [retained, bytes] = [[], 0];
    },
    /** Replays and subscribes in one step, so that nothing falls between. */
    subscribe(stream: Stream): void {
      for (const event of log.after(log.cursor(stream.request))) stream.send(event);
      log.subscribers.add(stream);
      stream.request.onClose(() => log.subscribers.delete(stream));
      log.subscribed.emit();
    },
    broadcast(event: SseEvent): void {
      for (const stream of log.subscribers) stream.send(event);
    },
    publish(name: string, data: string): void {
      const event = log.append(name, data);
      log.published.emit(event);
      log.broadcast(event);
    },
    endStreams(how?: "abruptly"): void {
      for (const stream of log.subscribers) stream.end(how);
    },
  };
  return log;
}

/** The log of the conversation, which is this project's extension of the protocol. */
export function createConversation() {
  const log = createEventLog();
  const stored = log.after;
  return Object.assign(log, {
    /** A preview gets no id, and is not stored. */
    emit(emit: AdapterEmit): void {
      if (emit.kind === "preview") log.broadcast({ name: emit.kind, data: toJson(emit) });
      else log.publish(emit.kind, toJson(emit));
    },
    history: (): StreamEvent[] => stored().map(({ data }) => JSON.parse(data)),
  });
}
