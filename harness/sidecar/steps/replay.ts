// Reads the past from the log, which other events may have pushed it out of.

import { RETAINED_BYTES, RETAINED_EVENTS } from "../../../specs/protocol/constants.ts";
import { NotRun, orError, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { type EventStream, named, type SseEvent } from "../http/event-stream.ts";
import { type Emitted, expectDelivered } from "./emit.ts";
import { type Cursor, caughtUp, dependOnLog, follow, goLive, idOf, resuming, settle, subscribe } from "./events.ts";
import { expectThat, relyingOn } from "./expect.ts";
import type { Sidecar } from "./sidecar.ts";

/** What a check that reads a replay takes for granted. */
export const REPLAY_WORKS = ["replay.after-cursor", "replay.seam", "events.ids-rise", "events.format"];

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

/** A resumed stream that has been read to the end of its replay. A conversation's is over once `last` has come. */
export async function replayFrom(s: Sidecar, cursor: Cursor, last?: SseEvent, header = "last-event-id") {
  const { headers, note } = resuming(cursor);
  const id = String(headers?.["last-event-id"]);
  dependOnLog(s, id);
  const replay = await follow(s, { headers: { [header]: id }, note });
  if (!s.inConversation) await goLive(s, replay);
  else {
    await replay.arrival((event) => event.id === last?.id, last === cursor ? 0 : s.timeoutMs);
    await settle(s, replay);
  }
  replay.close();
  return replay;
}

/** The replay must hold the burst, as `expectDelivered` has it. */
export function expectReplayed(what: string, replay: EventStream, burst: Emitted[], among = burst): Promise<void> {
  return relyingOn(REPLAY_WORKS, () => expectDelivered(what, replay, burst, among));
}

export const invokedIn = (events: SseEvent[], invokeId: unknown) => events.filter(named("tool.invoked", { invokeId }));

export type History = Awaited<ReturnType<typeof beginHistory>>;

/** All events from now on. Some may be merged away live, so it reads the replay too. */
export async function beginHistory(s: Sidecar) {
  const { live, start } = await subscribe(s);

  async function readOnce(): Promise<SseEvent[]> {
    s.trail.replayedFrom = idOf(start);
    const replay = await follow(s, resuming(start));
    await caughtUp(s, replay, ...(live.isClosed ? [] : [live]));
    replay.close();
    s.trail.last = live;
    const byId = new Map([...replay.events, ...live.events].map((event) => [idOf(event), event]));
    return [...byId.values()].filter((event) => idOf(event) > idOf(start)).sort((a, b) => Number(idOf(a) - idOf(b)));
  }

  /** The events in the order of their ids. An event may trail its call's reply, so it reads again until `complete`. */
  async function read(complete: (events: SseEvent[]) => boolean): Promise<SseEvent[]> {
    let events = await readOnce();
    for (const pauseMs of [100, s.allowed("prompt")]) {
      if (complete(events)) break;
      await s.pause(pauseMs);
      events = await readOnce();
    }
    return events;
  }

  /** Reads until each call has its `tool.invoked`. An id is listed once for each call that had it. */
  function readAfter(...invokeIds: unknown[]): Promise<SseEvent[]> {
    const callsWith = (id: unknown) => invokeIds.filter((other) => other === id).length;
    return read((soFar) => invokeIds.every((id) => invokedIn(soFar, id).length >= callsWith(id)));
  }
  return { live, start, read, readAfter };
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
  await orError(NotRun, orError(Violation, subscribe(s.with({ variations: [] }), {})));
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
