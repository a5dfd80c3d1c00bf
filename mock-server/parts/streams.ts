// One client's SSE stream.
import type { Response } from "express";
import type { SseEvent } from "./events.ts";
import type { Context } from "./index.ts";

export interface Stream {
  res: Response;
  /** Queues text. All that is written in one tick leaves in one piece. */
  write(text: string): void;
  /** Ends the stream after what is queued: properly, or as a lost connection does. */
  end(how?: "cleanly" | "abruptly"): void;
}

/** What waits for a client, in characters, not counting the burst of the current tick. */
export interface Backlog {
  pending: number;
  /** How much of it came since the client last took any. */
  sinceProgress: number;
}

export interface StreamParts {
  encode(event: SseEvent): string;
  streamHeaders: Record<string, string>;
  /** The first text of every stream. It makes proxies pass the headers on. */
  greeting: string;
  /** Sends the headers and the greeting, and starts the heartbeat. */
  openStream(res: Response): Stream;
  /** The returned function stops it. */
  heartbeat(stream: Stream): () => void;
  /** Puts text on the wire. The stream sends nothing more until a returned promise resolves. */
  transmit(res: Response, text: string): void | Promise<void>;
  /** Whether to drop the client. */
  isStalled(backlog: Backlog): boolean;
}

const MIB = 1024 * 1024;
/** Small enough that a reader's progress shows long before it could count as stalled. */
const PIECE_LENGTH = 64 * 1024;

export function streamParts(context: Context): StreamParts {
  return {
    encode: ({ id, name, data }) => `${id === undefined ? "" : `id: ${id}\n`}event: ${name}\ndata: ${data}\n\n`,
    streamHeaders: {
      "content-type": "text/event-stream",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    },
    greeting: ": connected\n\n",
    openStream(res) {
      res.writeHead(200, context.streamHeaders);
      const stream = queueFor(context, res);
      stream.write(context.greeting);
      res.on("close", context.heartbeat(stream));
      return stream;
    },
    heartbeat(stream) {
      const timer = setInterval(() => stream.write(": ping\n\n"), context.settings.heartbeatMs).unref();
      return () => clearInterval(timer);
    },
    transmit: (res, text) => void res.write(text),
    isStalled: ({ pending, sinceProgress }) => sinceProgress > 8 * MIB || pending > 64 * MIB,
  };
}

function queueFor(context: Context, res: Response): Stream {
  const backlog: Backlog = { pending: 0, sinceProgress: 0 };
  const pieces: string[] = [];
  let burst = 0;
  let scheduled = false;
  let transmitting = false;
  let finish: (() => void) | undefined;

  function pump(): void {
    while (!transmitting && !res.writableNeedDrain && !res.destroyed && !res.writableEnded) {
      const piece = pieces.shift();
      if (piece === undefined) return void finish?.();
      backlog.pending -= piece.length;
      backlog.sinceProgress = 0;
      const sent = context.transmit(res, piece);
      if (!sent) continue;
      transmitting = true;
      sent.then(() => {
        transmitting = false;
        pump();
      });
    }
  }

  function flush(): void {
    scheduled = false;
    if (context.isStalled(backlog)) return void res.destroy();
    backlog.pending += burst;
    backlog.sinceProgress += burst;
    burst = 0;
    pump();
  }

  res.on("drain", pump);
  return {
    res,
    write(text) {
      if (finish || res.destroyed) return;
      const last = pieces.length - 1;
      if (last >= 0 && (pieces[last] ?? "").length < PIECE_LENGTH) pieces[last] += text;
      else pieces.push(text);
      burst += text.length;
      if (!scheduled) process.nextTick(flush);
      scheduled = true;
    },
    end(how) {
      if (finish) return;
      finish = how === "abruptly" ? () => res.socket?.destroySoon() : () => res.end();
      process.nextTick(pump);
    },
  };
}
