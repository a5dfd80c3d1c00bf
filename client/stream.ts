import { createParser, type EventSourceMessage } from "eventsource-parser";
import { UclError } from "./error.ts";
import { Exchange, type Link } from "./exchange.ts";

export type Frame = EventSourceMessage;

/** The frames of one connection, in the batches in which they arrive. It never ends without an error. */
export type Batches = AsyncIterable<Frame[]>;

/** Opens an SSE stream for as long as `read` runs. */
export async function withStream(
  link: Link,
  path: string,
  lastEventId: string | undefined,
  read: (batches: Batches) => Promise<void>,
): Promise<void> {
  const exchange = new Exchange({ ...link, patienceMs: link.silenceMs });
  try {
    const headers = { accept: "text/event-stream", ...(lastEventId && { "last-event-id": lastEventId }) };
    const response = await exchange.send(path, { headers });
    const { ok, status, body } = response;
    if (!ok || !body || !/^text\/event-stream/i.test(response.headers.get("content-type") ?? "")) {
      await exchange.unwrap(response);
      throw new UclError("invalid_reply", `${path} is not an event stream`, { status });
    }
    await read(batchesOf(body, exchange));
  } finally {
    exchange.close();
  }
}

async function* batchesOf(body: NonNullable<Response["body"]>, exchange: Exchange): Batches {
  const frames: Frame[] = [];
  // A parser lives as long as its connection, so an event that was cut off is dropped whole.
  const parser = createParser({ onEvent: (frame) => frames.push(frame) });
  const decoder = new TextDecoder();
  const reader = body.getReader();
  let endedInCr = false;
  for (;;) {
    const { done, value } = await exchange.wait(reader.read(), "disconnected");
    if (done) throw new UclError("disconnected", "The sidecar ended the stream");
    const text = decoder.decode(value, { stream: true });
    // The parser holds a last CR back in case LF follows, which would delay each event of a stream that uses CR alone.
    parser.feed((endedInCr ? text.replace(/^\n/, "") : text).replace(/\r$/, "\r\n"));
    endedInCr = text.endsWith("\r");
    if (frames.length > 0) yield frames.splice(0);
  }
}
