import { RETAINED_BYTES, RETAINED_EVENTS } from "../../../specs/protocol/constants.ts";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Reading } from "../http/client.ts";
import { type EventStream, named, type SseEvent } from "../http/event-stream.ts";
import type { Request } from "../http/exchange.ts";
import { call, hasFixtures, safeCall } from "./calls.ts";
import { expectEqual, expectOk, expectThat, relyingOn } from "./expect.ts";
import { isTurnWith, messageOfText, say } from "./messages.ts";
import { type Sidecar, unique } from "./sidecar.ts";

export interface Emitted {
  name: string;
  payload: unknown;
}

export type Matcher = (event: SseEvent) => boolean;
type Cursor = SseEvent | bigint | string;

/** What a check that waits for any event takes for granted. */
export const EVENTS_ARRIVE = ["events.prompt", "events.format", "events.every-client", "replay.seam"];
/** What a check that reads a replay takes for granted. */
export const REPLAY_WORKS = ["replay.after-cursor", "replay.seam", "events.ids-rise", "events.format"];
const MARKER_LOST = { cause: "events do not arrive", reliesOn: EVENTS_ARRIVE };

export async function emit(s: Sidecar, events: Emitted[]): Promise<void> {
  expectOk(await call(s, "emit", { events }));
}

/** Events with names of their own, so that no sidecar may merge them. */
export function distinctEvents(count: number, payload: (index: number) => unknown = (index) => ({ index })): Emitted[] {
  const prefix = unique("conformance");
  return Array.from({ length: count }, (_, index) => ({ name: `${prefix}.${index}`, payload: payload(index) }));
}

/** Whether `marker` has something to work with that is harmless beside other traffic. */
export const canEmit = (s: Sidecar) => (s.inConversation ? s.run.takesMessages : hasFixtures(s, "emit"));

/** A call that is known to do no harm, and the way to recognise its `tool.invoked`. */
export async function announcedCall(s: Sidecar): Promise<Matcher> {
  const invokeId = unique("conformance.marker");
  const { toolCallId } = Object(expectOk(await safeCall(s, { invokeId })));
  return (event) => named("tool.invoked", { invokeId })(event) || named("tool.invoked", { toolCallId })(event);
}

/**
 * Causes an event that nothing else can have caused, and gives the way to recognise it. Without `conformance-emit` it is
 * the `tool.invoked` of a safe call, which may be merged into the next one: wait for it before causing another.
 */
export async function marker(s: Sidecar): Promise<Matcher> {
  const name = unique("conformance.marker");
  if (s.inConversation) return say(s, messageOfText(name)).then(() => isTurnWith(name));
  return canEmit(s) ? emit(s, [{ name, payload: {} }]).then(() => named(name)) : announcedCall(s);
}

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
  const [newest, resumes] = [
    run.newestId(inConversation),
    inConversation ? "conversation.resume" : "replay.after-cursor",
  ];
  return newest !== undefined && run.standingOf(resumes) === "passed" ? resuming(newest) : {};
}

/** A stream that resumes if the sidecar drops it for falling behind, as the sidecar may. */
export function follow(s: Sidecar, request = fromNow(s), reading?: Reading): Promise<EventStream> {
  return s.stream(request, { ...reading, onResume: (id) => dependOnLog(s, id) });
}

/** Notes that the log must still hold what follows that id, which other events may prevent. */
function dependOnLog(s: Sidecar, id: string): void {
  if (!s.inConversation && /^-?\d+$/.test(id)) s.trail.replayedFrom = BigInt(id);
}

/** Shows that streams are live, and gives the marker as the first of them has it. */
export async function goLive(s: Sidecar, first: EventStream, ...others: EventStream[]): Promise<SseEvent> {
  const isMarker = await marker(s);
  const [start, ...rest] = await Promise.all(
    [first, ...others].map((one) => one.arrival(isMarker, s.allowed("moment"))),
  );
  // A sidecar may send the headers an instant before it adds the client, so the first marker is allowed to miss.
  if (!start || rest.includes(undefined)) return caughtUp(s, first, ...others);
  for (const stream of [first, ...others]) stream.isLive = true;
  return start;
}

/** A followed stream that is known to be live, and the marker that showed it. */
export async function subscribe(s: Sidecar, request?: Partial<Request>, reading?: Reading) {
  const live = await follow(s, request, reading);
  return { live, start: await goLive(s, live) };
}

/** Two or more events in a row that can be resumed from. A conversation may have them without a message of ours. */
export async function pastEvents(s: Sidecar): Promise<SseEvent[]> {
  const live = await follow(s, s.inConversation ? {} : undefined);
  if (s.inConversation) await settle(s, live);
  let known = live.events.filter(({ id }) => s.inConversation && id);
  if (known.length < 2) {
    const [start, end] = [await goLive(s, live), await caughtUp(s, live)];
    known = live.events.slice(live.events.indexOf(start), live.events.indexOf(end) + 1).filter(({ id }) => id);
  }
  live.close();
  expectThat(known[1], "Events have no ids to resume from.", { reliesOn: ["events.format", "conversation.event-ids"] });
  dependOnLog(s, String(known[0]?.id));
  return known;
}

export function idOf(event: SseEvent): bigint {
  if (event.number !== undefined) return event.number;
  throw new Violation(`The event ${event.name} has no integer id to resume from.`, { reliesOn: ["events.format"] });
}

export function resuming(cursor: Cursor): Partial<Request> {
  const id = String(typeof cursor === "object" ? cursor.id || idOf(cursor) : cursor);
  return { headers: { "last-event-id": id }, note: `with Last-Event-ID: ${id}` };
}

/** A resumed stream that has been read to the end of its replay. A conversation's is over once `last` has come. */
export async function replayFrom(s: Sidecar, cursor: Cursor, last?: SseEvent, header = "last-event-id") {
  const { headers, note } = resuming(cursor);
  const id = String(headers?.["last-event-id"]);
  dependOnLog(s, id);
  const replay = await follow(s, { headers: { [header]: id }, note });
  if (!s.inConversation) await goLive(s, replay);
  else
    await replay
      .arrival((event) => event.id === last?.id, last === cursor ? 0 : s.timeoutMs)
      .then(() => settle(s, replay));
  replay.close();
  return replay;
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

/** The events of the burst, and no others, must be on the stream once each, in order and unchanged. */
export function expectDelivered(what: string, stream: EventStream, burst: Emitted[], among = burst): void {
  const positions = new Map(among.map(({ name }, index) => [name, index + 1]));
  const received = stream.events.flatMap(({ name = "", payload }) => (positions.has(name) ? [{ name, payload }] : []));
  const position = ({ name }: Emitted) => positions.get(name);
  if (positions.size > 1) {
    const which = `Which of ${among.length} events ${what} holds, and in what order`;
    expectEqual(which, received.map(position), burst.map(position), stream);
  }
  expectEqual(
    `The data in ${what}`,
    received.map(({ payload }) => payload),
    burst.map(({ payload }) => payload),
    stream,
  );
}

/** The same of a replay. */
export function expectReplayed(what: string, replay: EventStream, burst: Emitted[], among = burst): Promise<void> {
  return relyingOn(REPLAY_WORKS, () => expectDelivered(what, replay, burst, among));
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
    for (const pauseMs of [100, this.s.allowed("prompt")]) {
      if (complete(events)) break;
      await this.s.pause(pauseMs);
      events = await this.readOnce();
    }
    return events;
  }

  private async readOnce(): Promise<SseEvent[]> {
    this.s.trail.replayedFrom = idOf(this.start);
    const replay = await follow(this.s, resuming(this.start));
    await caughtUp(this.s, replay, ...(this.live.isClosed ? [] : [this.live]));
    replay.close();
    const byId = new Map([...replay.events, ...this.live.events].map((event) => [idOf(event), event]));
    return [...byId.values()]
      .filter((event) => idOf(event) > idOf(this.start))
      .sort((a, b) => Number(idOf(a) - idOf(b)));
  }
}

const isOurs = ({ name = "", payload }: SseEvent) =>
  [name, name.startsWith("tool.") && fieldsOf(payload).name].some((own) => String(own).startsWith("conformance"));

export function crowdedOut(count: number): NotRun {
  return new NotRun(
    `The sidecar sent ${count} events of its own, which may have pushed the suite's out of the log. Run it while the agent is at rest.`,
  );
}

/**
 * Why the log need no longer hold what a check expected of it, if other events may have pushed that out. Those of the
 * suite count as other events only for a check that ran beside others.
 */
export async function evictionIn(s: Sidecar, alone: boolean): Promise<NotRun | undefined> {
  const cursor = s.trail.replayedFrom;
  if (cursor === undefined) return;
  const fresh = s.with({ variations: [] });
  await subscribe(fresh, {}).catch((error) => {
    if (!(error instanceof Violation || error instanceof NotRun)) throw error;
  });
  const seen = s.trail.streams.flatMap(({ head, events }) => (head.request.route === "GET /events" ? events : []));
  const since = [...new Map(seen.map((event) => [event.number, event])).values()].filter(
    ({ number }) => number !== undefined && number > cursor,
  );
  const others = alone ? since.filter((event) => !isOurs(event)) : since;
  const sizeOf = ({ data }: SseEvent) => Buffer.byteLength(data) + 100;
  const bytes = since.reduce((sum, event) => sum + sizeOf(event), 0);
  // A log that is full by size has less than one event's worth of room left.
  const room = others.reduce((largest, event) => Math.max(largest, sizeOf(event)), 0);
  const full = since.length >= RETAINED_EVENTS - 2 || bytes + room >= RETAINED_BYTES;
  if (!full || others.length === 0) return;
  s.doubt();
  return crowdedOut(others.length);
}
