// Opens streams, and finds out when they have caught up.

import { Violation } from "../../runner/outcomes.ts";
import type { Reading } from "../http/client.ts";
import type { EventStream, SseEvent } from "../http/event-stream.ts";
import type { Request } from "../http/exchange.ts";
import { type Matcher, marker } from "./emit.ts";
import { expectThat } from "./expect.ts";
import type { Sidecar } from "./sidecar.ts";

export type Cursor = SseEvent | bigint | string;

/** What a check that waits for any event takes for granted. */
export const EVENTS_ARRIVE = ["events.prompt", "events.format", "events.every-client", "replay.seam"];
const MARKER_LOST = { cause: "events do not arrive", reliesOn: EVENTS_ARRIVE };

/** Sends a marker down the streams. Once it is there, whatever came before it has arrived or never will. */
export async function caughtUp(s: Sidecar, first: EventStream, ...others: EventStream[]): Promise<SseEvent> {
  const isMarker = await marker(s);
  const event = await reached(first, isMarker);
  for (const stream of others) await reached(stream, isMarker);
  return event;
}

export async function reached(stream: EventStream, isMarker: Matcher): Promise<SseEvent> {
  const event = await stream.expect("An event caused after the stream opened", isMarker, MARKER_LOST);
  stream.isLive = true;
  return event;
}

/** Asks for no replay, where resuming is known to work. That spares a check which only wants what is to come. */
export function fromNow({ run, inConversation }: Sidecar): Partial<Request> {
  const newest = run.newestId(inConversation);
  const resumes = inConversation ? "conversation.resume" : "replay.after-cursor";
  return newest !== undefined && run.standingOf(resumes) === "passed" ? resuming(newest) : {};
}

/** A stream that resumes if the sidecar drops it for falling behind, as the sidecar may. */
export function follow(s: Sidecar, request = fromNow(s), reading?: Reading): Promise<EventStream> {
  return s.stream(request, { ...reading, onResume: (id) => dependOnLog(s, id) });
}

/** Notes that the log must still hold what follows that id, which other events may prevent. */
export function dependOnLog(s: Sidecar, id: string): void {
  if (!s.inConversation && /^-?\d+$/.test(id)) s.trail.replayedFrom = BigInt(id);
}

/** Shows that streams are live, and gives the marker as the first of them has it. */
export async function goLive(s: Sidecar, first: EventStream, ...others: EventStream[]): Promise<SseEvent> {
  const isMarker = await marker(s);
  const streams = [first, ...others];
  const [start, ...rest] = await Promise.all(streams.map((one) => one.arrival(isMarker, s.allowed("moment"))));
  // A sidecar may send the headers an instant before it adds the client, so the first marker is allowed to miss.
  if (!start || rest.includes(undefined)) return caughtUp(s, first, ...others);
  for (const stream of streams) stream.isLive = true;
  return start;
}

/** A followed stream that is known to be live, and the marker that showed it. */
export async function subscribe(s: Sidecar, request?: Partial<Request>) {
  const live = await follow(s, request);
  return { live, start: await goLive(s, live) };
}

export function idOf(event: SseEvent): bigint {
  if (event.number !== undefined) return event.number;
  throw new Violation(`The event ${event.name} has no integer id to resume from.`, { reliesOn: ["events.format"] });
}

export function resuming(cursor: Cursor): Partial<Request> {
  const id = String(typeof cursor === "object" ? cursor.id || idOf(cursor) : cursor);
  return { headers: { "last-event-id": id }, note: `with Last-Event-ID: ${id}` };
}

/** Reads until the stream has nothing more to say for now. A flood or an endless event is a violation. */
export async function settle(s: Sidecar, stream: EventStream): Promise<void> {
  const elapsed = s.time.stopwatch();
  for (let busy = true; busy && !stream.ended && elapsed() < s.timeoutMs; ) {
    const { characters, events } = stream;
    const count = events.length;
    await stream.watch(() => false, s.allowed("quiet"));
    busy = events.length > count + 20 || stream.characters > characters + 20_000;
  }
  const count = stream.events.length;
  const ended = await stream.watch(() => !stream.insideEvent || stream.events.length > count);
  expectThat(ended, "An event on the stream began and did not end with a blank line.", {
    shown: [stream],
    cause: "events.stays-open",
  });
}
