// What a network does to a stream, and the encodings that the SSE standard allows and few clients expect.
import { setTimeout } from "node:timers/promises";
import type { Response } from "express";
import type { PartOverrides, Stream } from "../sidecar.ts";
import type { World } from "../world.ts";

/** Long enough that a client reads two writes apart. */
const SPLIT_PAUSE_MS = 5;
const MAX_SPLITS = 8;
const SILENCE_POLL_MS = 20;

export function streamFaultParts(world: World): PartOverrides {
  /** What is held back arrives when the silence ends, as after a stall in the network. */
  async function transmitLate(res: Response, text: string): Promise<void> {
    res.flushHeaders();
    while (world.faults.silentStreams && !res.destroyed) await setTimeout(SILENCE_POLL_MS);
    if (world.faults.splitCharacters) await writeSplit(res, Buffer.from(text));
    else res.write(text);
  }

  function dropping(stream: Stream): Stream {
    let sent = 0;
    return {
      ...stream,
      write(frame) {
        const { dropStreamsAfter, dropMidEvent } = world.faults;
        const limit = dropStreamsAfter || (dropMidEvent ? 1 : 0);
        if (limit === 0) return stream.write(frame);
        sent += 1;
        if (dropMidEvent && sent > limit) return cutShort(stream, frame);
        stream.write(frame);
        if (!dropMidEvent && sent >= limit) stream.end("abruptly");
      },
    };
  }

  return {
    openStream: (openStream) => (res) => dropping(openStream(res)),
    encode: (encode) => (event) => {
      if (!world.faults.multilineData) return encode(event);
      return encode({ ...event, data: JSON.stringify(JSON.parse(event.data), null, 1).replaceAll("\n", "\ndata: ") });
    },
    transmit: (transmit) => (res, plain) => {
      const { crlf, silentStreams, splitCharacters } = world.faults;
      const text = crlf ? plain.replaceAll("\n", "\r\n") : plain;
      return silentStreams || splitCharacters ? transmitLate(res, text) : transmit(res, text);
    },
    send: (send) => (res, reply) => {
      if (!world.faults.splitCharacters || reply.status !== 200) return send(res, reply);
      const bytes = Buffer.from(reply.body);
      res.writeHead(reply.status, { "content-length": bytes.length, ...reply.headers });
      writeSplit(res, bytes).then(() => res.end());
    },
  };
}

/** Sends a frame up to the middle of its data, with its id complete, and drops the stream. */
export function cutShort(stream: Stream, frame: string): void {
  const data = frame.indexOf("data: ") + "data: ".length;
  stream.write(frame.slice(0, Math.floor((data + frame.trimEnd().length) / 2)));
  stream.end("abruptly");
}

/** Cuts after the first byte of multi-byte characters or, where there are none, in the middle. */
async function writeSplit(res: Response, bytes: Buffer): Promise<void> {
  const cuts: number[] = [];
  for (const [index, byte] of bytes.entries()) {
    if (byte >= 0xc0 && cuts.push(index + 1) === MAX_SPLITS) break;
  }
  let start = 0;
  for (const end of cuts.length > 0 ? cuts : [bytes.length >> 1]) {
    res.write(bytes.subarray(start, end));
    start = end;
    await setTimeout(SPLIT_PAUSE_MS);
  }
  res.write(bytes.subarray(start));
}
