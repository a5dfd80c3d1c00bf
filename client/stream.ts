import { createParser } from "eventsource-parser";
import { RETAINED_BYTES, RETAINED_EVENTS } from "../specs/protocol/constants.ts";
import { UclError } from "./error.ts";
import { exchange, type Link, unwrap, type Wait } from "./exchange.ts";

/** An event as it travels. */
export interface Frame {
  id?: string;
  event?: string;
  data: string;
}

type Body = ReadableStream<Uint8Array>;

/** The frames of one connection, in the batches in which they arrive. It never ends without an error. */
export type Batches = AsyncIterable<Frame[]>;

/** All the new frames, after at least one old one and at most as many as a sidecar would replay. */
export function append(old: Frame[], added: Frame[]): Frame[] {
  let size = 0;
  const lastDropped = old.findLastIndex(({ data }, index) => {
    size += data.length;
    return index < old.length - 1 && (size > RETAINED_BYTES || old.length - index > RETAINED_EVENTS);
  });
  return old.slice(lastDropped + 1).concat(added);
}

/** Opens an SSE stream for as long as `read` runs. */
export function withStream(
  link: Link,
  path: string,
  lastEventId: string | undefined,
  read: (batches: Batches) => Promise<void>,
): Promise<void> {
  const headers = { accept: "text/event-stream", ...(lastEventId && { "last-event-id": lastEventId }) };
  return exchange({ ...link, patienceMs: link.silenceMs }, path, { headers }, async (response, wait) => {
    const { ok, status, body } = response;
    if (!ok || !body || !/^text\/event-stream/i.test(response.headers.get("content-type") ?? "")) {
      await unwrap(link, response, wait);
      throw new UclError("invalid_reply", `${path} is not an event stream`, { status });
    }
    await read(batchesOf(body, wait, link.signal));
  });
}

/** Reads ahead of its consumer, because `fetch` throws away what is still unread when a connection breaks. */
function batchesOf(body: Body, wait: Wait, signal: AbortSignal | undefined): Batches {
  const frames: Frame[] = [];
  let wake = () => {};
  let failure: { error: unknown } | undefined;
  readFrames(body, wait, (frame) => {
    frames.push(frame);
    wake();
  }).catch((error: unknown) => {
    failure = { error };
    wake();
  });

  return (async function* () {
    for (;;) {
      signal?.throwIfAborted();
      if (frames.length > 0) yield frames.splice(0);
      else if (failure) throw failure.error;
      else
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
    }
  })();
}

async function readFrames(body: Body, wait: Wait, onEvent: (frame: Frame) => void): Promise<never> {
  // A parser lives as long as its connection, so an event that was cut off is dropped whole.
  const parser = createParser({ onEvent });
  const decoder = new TextDecoder();
  const reader = body.getReader();
  let endedInCr = false;
  for (;;) {
    const { done, value } = await wait(reader.read());
    if (done) throw new UclError("disconnected", "The sidecar ended the stream");
    const text = decoder.decode(value, { stream: true });
    // The parser holds a last CR back in case LF follows, which would delay each event of a stream that uses CR alone.
    parser.feed((endedInCr ? text.replace(/^\n/, "") : text).replace(/\r$/, "\r\n"));
    endedInCr = text.endsWith("\r");
  }
}
