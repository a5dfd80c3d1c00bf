import { Violation } from "../../runner/outcomes.ts";
import { stopwatch } from "../../runner/waiting.ts";
import { type EventStream, named, type SseEvent } from "../wire/event-stream.ts";
import type { Request } from "../wire/request.ts";
import { call, hasFixtures, safeCall } from "./calls.ts";
import { expectEqual, expectOk, expectThat } from "./expect.ts";
import { type Sidecar, unique } from "./sidecar.ts";

export interface Emitted {
  name: string;
  payload: unknown;
}

export type Matcher = (event: SseEvent) => boolean;
type Cursor = SseEvent | bigint | string;

const MARKER_LOST = "events do not arrive";
const QUIET_MS = 40;

export async function emit(s: Sidecar, events: Emitted[]): Promise<void> {
  expectOk(await call(s, "emit", { events }));
}

/** Events with names of their own, so that no sidecar may merge them. */
export function distinctEvents(count: number, payload: (index: number) => unknown = (index) => ({ index })): Emitted[] {
  const prefix = unique("conformance");
  return Array.from({ length: count }, (_, index) => ({ name: `${prefix}.${index}`, payload: payload(index) }));
}

/**
 * Causes an event that nothing else can have caused, and gives the way to recognise it. Without `conformance-emit` it is
 * the `tool.invoked` of a safe call, which may be merged into the next one: wait for it before causing another.
 */
export async function marker(s: Sidecar): Promise<Matcher> {
  const name = unique("conformance.marker");
  if (hasFixtures(s, "emit")) {
    await emit(s, [{ name, payload: {} }]);
    return named(name);
  }
  const { toolCallId } = Object(expectOk(await safeCall(s, { invokeId: name })));
  return (event) => named("tool.invoked", { invokeId: name })(event) || named("tool.invoked", { toolCallId })(event);
}

/** Sends a marker down the streams. Once it is there, whatever came before it has arrived or never will. */
export async function caughtUp(s: Sidecar, first: EventStream, ...others: EventStream[]): Promise<SseEvent> {
  const isMarker = await marker(s);
  const arrival = (stream: EventStream) =>
    stream.expect("An event caused after the stream opened", isMarker, MARKER_LOST);
  const event = await arrival(first);
  for (const stream of others) await arrival(stream);
  return event;
}

/** A stream that is known to be live, and the marker that showed it. */
export async function subscribe(
  s: Sidecar,
  request?: Partial<Request>,
): Promise<{ live: EventStream; start: SseEvent }> {
  const live = await s.stream(request);
  const isMarker = await marker(s);
  // A sidecar may send the headers an instant before it adds the client, so the first marker is allowed to miss.
  const start = (await live.watch(() => live.events.find(isMarker), 500)) ?? (await caughtUp(s, live));
  return { live, start };
}

export function idOf(event: SseEvent): bigint {
  if (event.number !== undefined) return event.number;
  throw new Violation(`The event ${event.name} has no integer id to resume from.`, { cause: "events.format" });
}

export function resuming(cursor: Cursor): Partial<Request> {
  const id = typeof cursor === "object" ? String(idOf(cursor)) : String(cursor);
  return { headers: { "last-event-id": id }, note: `with Last-Event-ID: ${id}` };
}

/** A resumed stream that has been read to the end of its replay. */
export async function replayFrom(s: Sidecar, cursor: Cursor | undefined): Promise<EventStream> {
  const { live } = await subscribe(s, cursor === undefined ? {} : resuming(cursor));
  live.close();
  return live;
}

/** Reads until the stream has nothing more to say for now. A flood or an endless event is a violation. */
export async function settle(s: Sidecar, stream: EventStream): Promise<void> {
  const elapsed = stopwatch();
  for (let busy = true; busy && !stream.ended && elapsed() < s.timeoutMs; ) {
    const { characters, events } = stream;
    const count = events.length;
    await stream.watch(() => false, QUIET_MS);
    busy = events.length > count + 20 || stream.characters > characters + 20_000;
  }
  const count = stream.events.length;
  const ended = await stream.watch(() => !stream.insideEvent || stream.events.length > count);
  expectThat(ended, "An event on the stream began and did not end with a blank line.", { shown: [stream] });
}

/** The events of the burst, and no others, must be on the stream once each, in order and unchanged. */
export function expectDelivered(what: string, stream: EventStream, burst: Emitted[], among = burst): void {
  const names = new Set(among.map(({ name }) => name));
  const received = stream.events.flatMap(({ name = "", payload }) => (names.has(name) ? [{ name, payload }] : []));
  const position = (event: Emitted) => among.findIndex(({ name }) => name === event.name) + 1;
  if (names.size > 1)
    expectEqual(`Which of ${among.length} events ${what} holds`, received.map(position), burst.map(position), stream);
  expectEqual(
    `The data in ${what}`,
    received.map(({ payload }) => payload),
    burst.map(({ payload }) => payload),
    stream,
  );
}

/** All events since it was made. Some may have been merged away live, so it reads the replay too. */
export class History {
  private constructor(
    private readonly s: Sidecar,
    readonly live: EventStream,
    readonly start: SseEvent,
  ) {}

  static async begin(s: Sidecar): Promise<History> {
    const { live, start } = await subscribe(s);
    return new History(s, live, start);
  }

  /** The events in the order of their ids. An event may trail its call's reply, so it reads again until `complete`. */
  async read(complete: (events: SseEvent[]) => boolean = () => true): Promise<SseEvent[]> {
    let events = await this.readOnce();
    for (const pauseMs of [100, 1000]) {
      if (complete(events)) break;
      await this.s.pause(pauseMs);
      events = await this.readOnce();
    }
    return events;
  }

  private async readOnce(): Promise<SseEvent[]> {
    const replay = await this.s.stream(resuming(this.start));
    await caughtUp(this.s, this.live, replay);
    replay.close();
    const byId = new Map([...replay.events, ...this.live.events].map((event) => [idOf(event), event]));
    return [...byId.values()]
      .filter((event) => idOf(event) > idOf(this.start))
      .sort((a, b) => Number(idOf(a) - idOf(b)));
  }
}
