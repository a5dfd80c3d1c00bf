// One client's SSE stream.
import type { Clock } from "../../specs/clock.ts";
import { DEFAULT_HEARTBEAT_MS } from "../../specs/protocol/constants.ts";
import { nextTurn } from "./async.ts";
import { every, systemClock } from "./clock.ts";
import type { Request, Wire } from "./exchange.ts";

export interface SseEvent {
  /** An event without one is never replayed. */
  id?: number;
  name: string;
  /** JSON text. */
  data: string;
}

export interface Stream {
  request: Request;
  send(event: SseEvent): void;
  /** Queues text. All that is written in one turn of the event loop leaves in one piece. */
  write(text: string): void;
  /** Ends the stream after what is queued: properly, or as a lost connection does. */
  end(how?: "cleanly" | "abruptly"): void;
}

/** What waits for a client, in characters, not counting the burst of the current turn. */
export interface Backlog {
  pending: number;
  /** How much of it came since the client last took any. */
  sinceProgress: number;
}

const MIB = 1024 * 1024;
/** Small enough that a reader's progress shows long before it could count as stalled. */
const PIECE_LENGTH = 64 * 1024;
const HEADERS: Record<string, string> = {
  "content-type": "text/event-stream",
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

export const frameOf = ({ id, name, data }: SseEvent) =>
  `${id === undefined ? "" : `id: ${id}\n`}event: ${name}\ndata: ${data}\n\n`;

export interface Heartbeat {
  heartbeatMs?: number;
  /** By default the system's, whatever else runs on: a client gives up on a stream that is silent in its own time. */
  heartbeatClock?: Clock;
}

export function createStreams({ heartbeatMs = DEFAULT_HEARTBEAT_MS, heartbeatClock = systemClock }: Heartbeat) {
  const streams = {
    headers: HEADERS,
    /** The first text of every stream. It makes proxies pass the headers on. */
    greeting: ": connected\n\n",
    encode: frameOf,
    isStalled: ({ pending, sinceProgress }: Backlog) => sinceProgress > 8 * MIB || pending > 64 * MIB,
    /** The returned function stops it. */
    heartbeat: (stream: Stream) => every(heartbeatClock, heartbeatMs, () => stream.write(": ping\n\n")),
    open(wire: Wire, request: Request): Stream {
      wire.open(200, streams.headers);
      const queue = queueFor(wire, streams.isStalled);
      const stream: Stream = { ...queue, request, send: (event) => stream.write(streams.encode(event)) };
      stream.write(streams.greeting);
      request.onClose(streams.heartbeat(stream));
      return stream;
    },
  };
  return streams;
}

function queueFor(wire: Wire, isStalled: (backlog: Backlog) => boolean): Pick<Stream, "write" | "end"> {
  const backlog: Backlog = { pending: 0, sinceProgress: 0 };
  const pieces: string[] = [];
  let burst = 0;
  let scheduled = false;
  let sending = false;
  let ending: Parameters<Wire["end"]>[0];

  async function flush(): Promise<void> {
    scheduled = false;
    if (isStalled(backlog)) {
      ending = "reset";
      return wire.end(ending);
    }
    backlog.pending += burst;
    backlog.sinceProgress += burst;
    burst = 0;
    if (sending) return;
    sending = true;
    for (let piece = pieces.shift(); piece !== undefined; piece = pieces.shift()) {
      backlog.pending -= piece.length;
      backlog.sinceProgress = 0;
      const backedUp = wire.write(piece);
      if (backedUp) await backedUp;
    }
    if (ending) wire.end(ending);
    else sending = false;
  }

  return {
    write(text) {
      if (ending) return;
      const last = pieces.length - 1;
      if (last >= 0 && (pieces[last] ?? "").length < PIECE_LENGTH) pieces[last] += text;
      else pieces.push(text);
      burst += text.length;
      if (!scheduled) nextTurn().then(() => (ending ? undefined : flush()));
      scheduled = true;
    },
    end(how = "cleanly") {
      if (ending) return;
      ending = how;
      // At once, since the process may be about to exit.
      flush();
    },
  };
}
