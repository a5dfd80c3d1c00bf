import { RETAINED_BYTES, RETAINED_EVENTS } from "../../../../specs/protocol/constants.ts";
import { type EventStream, named, type SseEvent } from "../../http/event-stream.ts";
import { distinctEvents, type Emitted, emit } from "../../steps/emit.ts";
import { caughtUp, EVENTS_ARRIVE, follow, resuming, subscribe } from "../../steps/events.ts";
import { expectThat } from "../../steps/expect.ts";
import { crowdedOut, expectReplayed, replayFrom } from "../../steps/replay.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import { type Check, check, LONG_HOLD_MS, longHold } from "../check.ts";

const MORE_THAN_RETAINED = 300;

/** Emits in parts and reads along, so that a sidecar with a short queue for each client has no cause to drop ours. */
async function emitWatched(s: Sidecar, live: EventStream, burst: Emitted[]): Promise<void> {
  for (let from = 0; from < burst.length; from += 100) {
    const part = burst.slice(from, from + 100);
    await emit(s, part);
    await live.expect("The last event of a burst", named(part.at(-1)?.name ?? ""), {
      reliesOn: [...EVENTS_ARRIVE, "events.no-loss"],
    });
  }
}

/** For a sidecar that replays nothing after an evicted id: resumes from the oldest event that it must still hold. */
async function resumeFromOldest(s: Sidecar, live: EventStream, burst: Emitted[]): Promise<void> {
  await emitWatched(s, live, burst);
  await live.watch(() => false, 100);
  const inBurst = (event: SseEvent) => burst.some(({ name }) => name === event.name);
  const sinceBurst = live.events.slice(live.events.findIndex(inBurst));
  // Unrelated events evict ours, and some may have been merged away unseen.
  const slack = sinceBurst.every((event) => inBurst(event) || event.name === "tool.invoked") ? 0 : 96;
  const calls = Math.ceil(burst.length / 100);
  const cursorAt = burst.length - RETAINED_EVENTS + calls + slack;
  const cursor = await live.expect("An event of the burst", named(burst[cursorAt]?.name ?? ""), {
    reliesOn: ["events.no-loss"],
  });
  await expectReplayed(`the replay after ${cursor.id}`, await replayFrom(s, cursor), burst.slice(cursorAt + 1), burst);
}

export const RETENTION_CHECKS: Check[] = [
  check("replay.retains-bytes", { needs: ["emit"], phase: "alone" }, async (s) => {
    // So that the log fills up in the middle of the burst.
    const filling = distinctEvents(12, () => "x".repeat(100_000));
    await emit(s, filling);
    const { live, start } = await subscribe(s);
    live.close();
    const burst = distinctEvents(5, (index) => "x".repeat(index === 1 ? 1_100_000 : 100_000));
    await emit(s, burst);
    await expectReplayed("the replay", await replayFrom(s, start), burst);
  }),
  check("replay.retains-count", { needs: ["emit"], phase: "alone" }, async (s) => {
    const { live, start } = await subscribe(s);
    const burst = distinctEvents(MORE_THAN_RETAINED);
    await emitWatched(s, live, burst);
    const replay = await follow(s, resuming(start));
    const end = await caughtUp(s, replay);
    const oldest = burst.findIndex(({ name }) => replay.events.some(named(name)));
    if (oldest < 0) return resumeFromOldest(s, live, distinctEvents(MORE_THAN_RETAINED));
    await expectReplayed("the replay", replay, burst.slice(oldest), burst);
    const retained = replay.events.indexOf(end);
    if (retained < RETAINED_EVENTS && replay.characters > RETAINED_BYTES / 2) {
      s.doubt();
      throw crowdedOut(retained - burst.length + oldest);
    }
    expectThat(retained >= RETAINED_EVENTS, `Only the newest ${retained} events were replayed.`, {
      expected: `${RETAINED_EVENTS} or more`,
      actual: String(retained),
      shown: [replay],
    });
  }),
  longHold("replay.retains-old", ["emit"], async (s) => {
    const { live, start } = await subscribe(s);
    live.close();
    const burst = distinctEvents(3);
    await emit(s, burst);
    await s.pause(LONG_HOLD_MS);
    // A log may drop what is old only when something is added to it.
    await emit(s, distinctEvents(1));
    await expectReplayed("the replay of events that are 36 s old", await replayFrom(s, start), burst);
  }),
  check("replay.evicted-id", { needs: ["emit"], phase: "alone" }, async (s) => {
    const { live, start } = await subscribe(s);
    live.close();
    await emit(s, distinctEvents(MORE_THAN_RETAINED));
    await caughtUp(s, (await subscribe(s, resuming(start))).live);
  }),
];
