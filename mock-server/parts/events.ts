// `GET /events`: the log, its replay and the live broadcast.
import type { Request, Response } from "express";
import { RETAINED_BYTES, RETAINED_EVENTS } from "../../specs/protocol/constants.ts";
import { toJson } from "../json.ts";
import type { Context } from "./index.ts";
import type { Stream } from "./streams.ts";

export interface SseEvent {
  /** Only a conversation's previews have none. */
  id?: number;
  name: string;
  /** JSON text. */
  data: string;
}

export type LoggedEvent = Required<SseEvent>;

export interface EventParts {
  nextEventId(): number;
  /** How many of the newest events the log keeps, and how much data at most. */
  retention: { events: number; bytes: number };
  log: {
    append(name: string, data: string): LoggedEvent;
    /** The retained events after a cursor, or all of them. */
    after(cursor: number | undefined): LoggedEvent[];
    /** Forgets every event. Ids go on rising. */
    clear(): void;
  };
  /** A request's `Last-Event-ID`, if it has a readable one. */
  cursor(req: Request): number | undefined;
  /** The open streams of `GET /events`. */
  subscribers: Set<Stream>;
  /** Opens a stream, replays, and adds it to the subscribers, all in one tick so that nothing falls between. */
  subscribe(req: Request, res: Response): void;
  broadcast(event: LoggedEvent): void;
  /** Logs and broadcasts. It throws if the name or the payload cannot be sent. */
  pushEvent(name: string, payload: unknown): void;
}

export function eventParts(context: Context): EventParts {
  let lastId = 0;
  let retained: LoggedEvent[] = [];
  let bytes = 0;
  return {
    nextEventId: () => ++lastId,
    retention: { events: RETAINED_EVENTS, bytes: RETAINED_BYTES },
    log: {
      append(name, data) {
        const event = { id: context.nextEventId(), name, data };
        retained.push(event);
        bytes += data.length;
        while (retained.length > context.retention.events || bytes > context.retention.bytes) {
          bytes -= retained.shift()?.data.length ?? bytes;
        }
        return event;
      },
      after: (cursor) => retained.filter(({ id }) => cursor === undefined || id > cursor),
      clear() {
        retained = [];
        bytes = 0;
      },
    },
    cursor(req) {
      const text = String(req.headers["last-event-id"]);
      return /^-?\d+$/.test(text) ? Number(text) : undefined;
    },
    subscribers: new Set(),
    subscribe: (req, res) => join(context, context.subscribers, res, context.log.after(context.cursor(req))),
    broadcast: (event) => sendToAll(context, context.subscribers, event),
    pushEvent(name, payload) {
      if (!/^[^\r\n]+$/.test(name)) throw new Error("An event's name must be one line of text");
      context.broadcast(context.log.append(name, toJson(payload)));
    },
  };
}

/** Opens a stream that begins with `replay`, and keeps it in `audience` for as long as it is open. */
export function join(context: Context, audience: Set<Stream>, res: Response, replay: readonly SseEvent[]): void {
  if (res.closed) return;
  const stream = context.openStream(res);
  for (const event of replay) stream.write(context.encode(event));
  audience.add(stream);
  res.on("close", () => audience.delete(stream));
}

export function sendToAll(context: Context, audience: Set<Stream>, event: SseEvent): void {
  if (audience.size === 0) return;
  const frame = context.encode(event);
  for (const stream of audience) stream.write(frame);
}
