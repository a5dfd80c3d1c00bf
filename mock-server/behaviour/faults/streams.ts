// What a network does to a stream, and the encodings that the SSE standard allows and few clients expect.
import type { Disruption } from "../../../specs/scenario.ts";
import { sleep, systemClock } from "../../core/clock.ts";
import type { Request, Wire } from "../../core/exchange.ts";
import type { Core } from "../../core/index.ts";
import { frameOf, type SseEvent, type Stream } from "../../core/streams.ts";
import type { Behaviour } from "../behaviour.ts";
import type { FaultsInForce } from "./in-force.ts";

/** Long enough that a client reads two writes apart. */
const SPLIT_PAUSE_MS = 5;
const MAX_SPLITS = 8;
const PREVIEW = { kind: "preview", preview: { messageId: "cut", parentToolUseId: null, blocks: [] } };

export function streamFaults(faults: FaultsInForce): Behaviour {
  const endOfSilence = (request: Request) =>
    new Promise<void>((resolve) => {
      const off = faults.changed.on(() => {
        if (faults.now.silentStreams) return;
        off();
        resolve();
      });
      request.onClose(off);
    });

  function write(wire: Wire, plain: string | Uint8Array) {
    const text = faults.now.crlf ? `${plain}`.replaceAll("\n", "\r\n") : plain;
    return faults.now.splitCharacters ? writeSplit(wire, bytesOf(text)) : wire.write(text);
  }

  return {
    wire: (wire, request) => ({
      ...wire,
      send(reply) {
        if (!faults.now.splitCharacters || reply.status !== 200) return wire.send(reply);
        const bytes = bytesOf(reply.body);
        wire.open(reply.status, { "content-length": `${bytes.length}`, ...reply.headers });
        writeSplit(wire, bytes).then(() => wire.end());
      },
      // What is held back arrives when the silence ends, as after a stall in the network.
      write: (text) =>
        faults.now.silentStreams ? endOfSilence(request).then(() => write(wire, text)) : write(wire, text),
    }),
    stream(stream) {
      let sent = 0;
      return {
        ...stream,
        send(plain) {
          const { dropStreamsAfter, dropMidEvent, multilineData } = faults.now;
          const event = multilineData ? overSeveralLines(plain) : plain;
          const limit = dropStreamsAfter || (dropMidEvent ? 1 : 0);
          if (limit === 0) return stream.send(event);
          sent += 1;
          if (dropMidEvent && sent > limit) return cutShort(stream, event);
          stream.send(event);
          if (!dropMidEvent && sent >= limit) stream.end("abruptly");
        },
      };
    },
  };
}

const bytesOf = (body: string | Uint8Array) => (typeof body === "string" ? new TextEncoder().encode(body) : body);

function overSeveralLines(event: SseEvent): SseEvent {
  return { ...event, data: JSON.stringify(JSON.parse(event.data), null, 1).replaceAll("\n", "\ndata: ") };
}

export function disruptStreams(
  { events, conversation }: Core,
  disruption: Exclude<Disruption, "restart" | "drop-calls">,
): void {
  if (disruption === "cut-streams") {
    // A real event: a client that takes the id of the half that it saw will never be sent the whole.
    const event = events.append("state.changed", JSON.stringify({ subsystems: [] }));
    for (const stream of events.subscribers) cutShort(stream, event);
    for (const stream of conversation.subscribers) cutShort(stream, { name: "preview", data: JSON.stringify(PREVIEW) });
  }
  for (const log of [events, conversation]) log.endStreams("abruptly");
  if (disruption !== "evict-events") return;
  for (let count = 0; count <= events.retention.events; count++) events.append("mock.filler", `{"count":${count}}`);
}

/** Sends an event up to the middle of its data, with its id complete, and drops the stream. */
function cutShort(stream: Stream, event: SseEvent): void {
  stream.write(frameOf({ ...event, data: event.data.slice(0, event.data.length >> 1) }).slice(0, -"\n\n".length));
  stream.end("abruptly");
}

/** Cuts after the first byte of multi-byte characters or, where there are none, in the middle. */
async function writeSplit(wire: Wire, bytes: Uint8Array): Promise<void> {
  const cuts: number[] = [];
  for (const [index, byte] of bytes.entries()) {
    if (byte >= 0xc0 && cuts.push(index + 1) === MAX_SPLITS) break;
  }
  let start = 0;
  for (const end of cuts.length > 0 ? cuts : [bytes.length >> 1]) {
    await wire.write(bytes.subarray(start, end));
    start = end;
    await sleep(systemClock, SPLIT_PAUSE_MS);
  }
  await wire.write(bytes.subarray(start));
}
