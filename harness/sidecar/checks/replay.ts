import { RETAINED_EVENTS } from "../../../specs/protocol/constants.ts";
import { call, hasFixtures } from "../steps/calls.ts";
import {
  caughtUp,
  distinctEvents,
  emit,
  expectDelivered,
  idOf,
  type Matcher,
  marker,
  replayFrom,
  resuming,
  subscribe,
} from "../steps/events.ts";
import { expectEqual, expectThat } from "../steps/expect.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { borrow, setState } from "../steps/state.ts";
import type { EventStream, SseEvent } from "../wire/event-stream.ts";
import type { Check } from "./check.ts";

/** The replay after `cursor` must hold each of the markers once, in order, and nothing from before. */
function expectReplay(replay: EventStream, cursor: bigint, markers: Matcher[]): void {
  const old = replay.events.find((event) => idOf(event) <= cursor);
  expectThat(!old, `The replay after ${cursor} holds the event ${old?.id}.`, { shown: [replay] });
  const found = replay.events.map((event) => markers.findIndex((isMarker) => isMarker(event)) + 1).filter(Boolean);
  expectEqual(
    `Which of ${markers.length} events after ${cursor} the replay holds`,
    found,
    markers.map((_, at) => at + 1),
    replay,
  );
}

/** Ids that are compared as text go wrong only where they gain a digit. This goes there, if that is near. */
async function resumeAcrossPowerOfTen(s: Sidecar): Promise<void> {
  const { live, start } = await subscribe(s);
  const power = 10n ** BigInt(String(idOf(start)).length);
  if (idOf(start) < 0n || power - idOf(start) > 1000n) return;
  let cursor = start;
  while (idOf(cursor) < power - 100n) {
    await emit(s, distinctEvents(Math.min(200, Number(power - idOf(cursor)) - 50)));
    cursor = await caughtUp(s, live);
  }
  const burst = distinctEvents(100);
  await emit(s, burst);
  expectDelivered(`the replay after ${cursor.id}`, await replayFrom(s, cursor), burst);
}

/** Resumes while events keep coming, one call at a time, until the stream has been live for a few of them. */
async function resumeDuringEvents(s: Sidecar, cursor: SseEvent): Promise<SseEvent> {
  const burst = distinctEvents(40);
  await emit(s, burst.slice(0, 2));
  const opening = s.stream(resuming(cursor));
  let opened: EventStream | undefined;
  opening.then(
    (stream) => {
      opened = stream;
    },
    () => {},
  );
  let sent = 2;
  for (let sinceLive = 0; sent < burst.length && sinceLive < 4; sent++) {
    await emit(s, burst.slice(sent, sent + 1));
    if (opened?.events.length) sinceLive++;
    else await s.pause(sent / 2);
  }
  const stream = await opening;
  const end = await caughtUp(s, stream);
  stream.close();
  expectDelivered("a stream that resumed in the midst of them", stream, burst.slice(0, sent));
  return end;
}

/** With a marker between, so that a log which keeps only the newest `state.changed` lacks one that was seen live. */
async function changeStateTwice(s: Sidecar, live: EventStream): Promise<void> {
  await borrow(s, "swarm");
  await setState(s, "swarm", { change: 1 });
  await caughtUp(s, live);
  await setState(s, "swarm", { change: 2 });
}

async function expectLiveAfter(s: Sidecar, cursors: (bigint | string)[]): Promise<void> {
  for (const cursor of cursors) {
    const { live } = await subscribe(s, resuming(cursor));
    await caughtUp(s, live);
    live.close();
  }
}

export const REPLAY_CHECKS: Check[] = [
  {
    id: "replay.after-cursor",
    needs: ["safe-call"],
    early: true,
    async run(s) {
      const { live, start } = await subscribe(s);
      const middle = await caughtUp(s, live);
      live.close();
      const missed = [await marker(s), await marker(s)];
      expectReplay(await replayFrom(s, start), idOf(start), [({ id }) => id === middle.id, ...missed]);
      const replay = await replayFrom(s, middle);
      expectReplay(replay, idOf(middle), missed);
      const newest = replay.events.at(-1) ?? middle;
      expectReplay(await replayFrom(s, newest), idOf(newest), []);
      // While the event 1 is retained, 0 is neither evicted nor in the future.
      if (idOf(start) < RETAINED_EVENTS / 2 && live.events.some(({ number }) => number === 1n)) {
        expectReplay(await replayFrom(s, 0n), 0n, missed);
      }
      if (hasFixtures(s, "emit")) await resumeAcrossPowerOfTen(s);
    },
  },
  {
    id: "replay.unchanged",
    needs: ["safe-call"],
    alone: true,
    async run(s) {
      const { live, start } = await subscribe(s);
      if (hasFixtures(s, "emit"))
        await emit(
          s,
          distinctEvents(2, (index) => [{ text: "a\nb 你好" }, "text"][index]),
        );
      if (hasFixtures(s, "progress")) await call(s, "progress", { steps: 3, intervalMs: 0 });
      if (hasFixtures(s, "setState")) await changeStateTwice(s, live);
      await caughtUp(s, live);
      const content = ({ id, name, payload }: SseEvent) => ({ id, name, payload });
      const seenLive = live.events.filter((event) => idOf(event) > idOf(start)).map(content);
      for (const client of ["first", "second"]) {
        const replay = await replayFrom(s, start);
        const again = replay.events.filter(({ id }) => seenLive.some((event) => event.id === id)).map(content);
        expectEqual(`The replay for the ${client} client`, again, seenLive, live, replay);
      }
    },
  },
  {
    id: "replay.unmerged",
    needs: ["emit"],
    alone: true,
    async run(s) {
      const { start } = await subscribe(s);
      const name = unique("conformance.same");
      const burst = [1, 2, 2, 3, 4].map((payload) => ({ name, payload }));
      await emit(s, burst);
      // Once a marker is through, a sidecar that logs events as it sends them has logged these.
      await subscribe(s);
      expectDelivered("the replay", await replayFrom(s, start), burst);
    },
  },
  {
    id: "replay.seam",
    needs: ["emit"],
    alone: true,
    async run(s) {
      let { start } = await subscribe(s);
      for (let round = 0; round < 3; round++) start = await resumeDuringEvents(s, start);
    },
  },
  {
    id: "replay.unreadable-id",
    needs: ["safe-call"],
    calls: 1,
    run: (s) => expectLiveAfter(s, ["abc", "", "7.5", "-5"]),
  },
  {
    id: "replay.future-id",
    needs: ["safe-call"],
    calls: 1,
    async run(s) {
      const { start } = await subscribe(s);
      await expectLiveAfter(s, [idOf(start) + 1_000_000_000n, "9".repeat(25)]);
    },
  },
  {
    id: "replay.without-cursor",
    needs: ["safe-call"],
    alone: true,
    async run(s) {
      const { live, start } = await subscribe(s);
      const earlier = [start, await caughtUp(s, live)].map(({ id }) => id);
      const replay = await replayFrom(s, undefined);
      const found = replay.events.map(({ id }) => id).filter((id) => earlier.includes(id));
      expectEqual("The ids of two earlier events that a new client is sent", found, earlier, replay);
    },
  },
];
