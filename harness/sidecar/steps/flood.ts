// Sends more events than buffers hold, past clients that have stopped reading.

import { RETAINED_EVENTS } from "../../../specs/protocol/constants.ts";
import { HeldUp, orError, Violation } from "../../runner/outcomes.ts";
import { type EventStream, named } from "../http/event-stream.ts";
import { MIB } from "../http/limits.ts";
import { distinctEvents, type Emitted, emit, type Matcher, marker } from "./emit.ts";
import { follow, fromNow, resuming, subscribe } from "./events.ts";
import { expectThat } from "./expect.ts";
import { observedStory } from "./findings.ts";
import type { Sidecar } from "./sidecar.ts";

/** More than the kernel buffers for one connection, so that the sidecar feels the stall. */
const BACKED_UP_MIB = 6;
const ALONGSIDE_MIB = 12;
/** One client is woken after each of these amounts, so a sidecar with a low limit is spared the rest. */
const WAKE_AT_MIB = [16, 48, 128];
const EVENT_BYTES = 8192;

/** Many events, since a sidecar may limit a client's queue by count. */
function ballast(mebibytes: number, eventBytes = EVENT_BYTES): Emitted[] {
  const payload = "x".repeat(eventBytes);
  return distinctEvents((mebibytes * MIB) / eventBytes, () => payload);
}

/** Pushes large events out of the log, so that the next client is not sent them. */
const clearLog = (s: Sidecar) => emit(s, distinctEvents(RETAINED_EVENTS));

/** Leaves a client behind to which the sidecar can write no more. It judges nothing. */
export async function backUp(s: Sidecar): Promise<void> {
  (await s.stream(fromNow(s), { light: true })).pause();
  const filling = async () => {
    for (let sent = 0; sent < BACKED_UP_MIB; sent += 1.5) await emit(s, ballast(1.5, 16 * EVENT_BYTES));
    await clearLog(s);
  };
  await orError(Violation, filling());
}

/** Waits for an event for as long as the stream keeps carrying others, and `ms` more. */
async function arrivalAfterBacklog(stream: EventStream, matches: Matcher, ms?: number): Promise<boolean> {
  for (let read = Number.NEGATIVE_INFINITY; !stream.ended && stream.characters > read + 20_000; ) {
    read = stream.characters;
    if (await stream.arrival(matches, ms)) return true;
  }
  return stream.ended;
}

/** Reads a stream to its end, or to a marker that is sent once it has gone quiet. */
async function readToTheEnd(s: Sidecar, stream: EventStream, last: Emitted | undefined): Promise<boolean> {
  await arrivalAfterBacklog(stream, named(last?.name ?? ""), 300);
  return stream.ended || arrivalAfterBacklog(stream, await marker(s));
}

/** The stream must hold all of these events, or else the first of them and then have ended. */
export async function expectNoLoss(s: Sidecar, who: string, stream: EventStream, sent: Emitted[]): Promise<void> {
  const answers = await readToTheEnd(s, stream, sent.at(-1));
  const positions = new Map(sent.map(({ name }, index) => [name, index]));
  const received = stream.events.filter(({ name = "" }) => positions.has(name));
  const gapAt = received.findIndex(({ name = "" }, index) => positions.get(name) !== index);
  const evidence = { shown: [stream], expected: `all ${sent.length} events, or the stream's end`, scope: who };
  const actual = `${received.length} of them`;
  const [before, after] = [received[gapAt - 1]?.id ?? "its start", received[gapAt]?.id];
  expectThat(gapAt < 0, `The stream of ${who} jumped from ${before} to ${after}.`, { ...evidence, actual });
  const message = answers
    ? `The stream of ${who} went on without the last ${sent.length - received.length} events.`
    : `The stream of ${who} stayed open, and carried no more events.`;
  const whole = answers && (stream.ended || received.length === sent.length);
  expectThat(whole, message, { ...evidence, actual, allowedMs: s.timeoutMs });
}

type Pour = () => Promise<{ sentAt: number; isLast: Matcher }>;

/** Pours in steps. Each must reach the client that reads about as quickly as the quickest did. */
export async function readAlongside(s: Sidecar, reader: EventStream, stepMib: number, mib: number, pour: Pour) {
  let quickestMs = Number.POSITIVE_INFINITY;
  for (let poured = 0; poured < mib; poured += stepMib) {
    const what = `With ${poured} MiB sent past a stalled client, an event`;
    const { sentAt, isLast } = await pour();
    await reader.expect(what, isLast, { reliesOn: ["events.no-loss", "events.prompt"] });
    const heldMs = Math.round(s.time.now() - sentAt - quickestMs);
    const allowedMs = s.allowed("prompt") + 4 * quickestMs;
    if (heldMs >= allowedMs) s.doubt();
    expectThat(heldMs < allowedMs, `${what} was held up for ${heldMs} ms.`, { allowedMs, shown: [] });
    quickestMs = Math.min(quickestMs, s.time.now() - sentAt);
  }
}

const [STALLED, NO_LOSS, DROPS] = ["events.stalled-reader", "events.no-loss", "events.drops-stalled-reader"];

/** Emits past clients that do not read: first with one that does, then on until one of them is found dropped. */
export const flood = observedStory([STALLED, NO_LOSS, DROPS], async (s, judge) => {
  const { live, start } = await subscribe(s);
  live.close();
  s.afterwards(clearLog);
  const clients = await Promise.all(WAKE_AT_MIB.map(() => s.stream(resuming(start), { light: true })));
  const reader = await follow(s, resuming(start), { light: true });
  const isMarker = await marker(s);
  for (const client of clients) await client.arrival(isMarker, s.allowed("moment")).then(() => client.pause());
  const sent: Emitted[] = [];
  const pour = async (mebibytes: number) => {
    const [burst, sentAt] = [ballast(mebibytes), s.time.now()];
    sent.push(...burst);
    await emit(s, burst);
    return { sentAt, isLast: named(burst.at(-1)?.name ?? "") };
  };
  // In steps small enough that the log holds them, should the sidecar drop the client that reads.
  await readAlongside(s, reader, 0.75, ALONGSIDE_MIB, () => pour(0.75));
  reader.close();
  s.trail.replayedFrom = undefined;
  if (!s.run.planned.has(NO_LOSS) && !s.run.planned.has(DROPS)) return;
  for (const [index, client] of clients.entries()) {
    while (sent.length * EVENT_BYTES < (WAKE_AT_MIB[index] ?? 0) * MIB) await pour(1);
    if (client === clients.at(-1)) await s.pause(s.timeoutMs);
    client.readOn();
    const isWhole = await judge(NO_LOSS, () =>
      expectNoLoss(s, "a client that had paused", client, sent).then(() => true),
    );
    if (client.ended) return;
    client.close();
    if (!isWhole) return judge(DROPS, () => Promise.reject(new HeldUp(NO_LOSS)));
  }
  const message = `A client that had not read any of ${WAKE_AT_MIB.at(-1)} MiB was still connected.`;
  await judge(DROPS, () => expectThat(false, message, { shown: [] }));
});
