import { RETAINED_EVENTS } from "../../../../specs/protocol/constants.ts";
import { orError } from "../../../runner/outcomes.ts";
import type { EventStream, SseEvent } from "../../http/event-stream.ts";
import { awkward } from "../../steps/awkward.ts";
import { call, hasFixtures } from "../../steps/calls.ts";
import {
  caughtUp,
  distinctEvents,
  emit,
  expectDelivered,
  expectReplayed,
  idOf,
  type Matcher,
  marker,
  REPLAY_WORKS,
  replayFrom,
  resuming,
  subscribe,
} from "../../steps/events.ts";
import { expectEqual, expectThat, relyingOn } from "../../steps/expect.ts";
import { expectPrompt, timed } from "../../steps/promptness.ts";
import { type Sidecar, unique } from "../../steps/sidecar.ts";
import { Borrowed, InUse } from "../../steps/state.ts";
import type { Check } from "../check.ts";
import { crowdCheck } from "../race.ts";

/** The replay after `cursor` must hold each of the markers once, in order, and nothing from before. */
function expectReplay(replay: EventStream, cursor: bigint, markers: Matcher[]): void {
  const old = replay.events.find((event) => idOf(event) <= cursor);
  expectThat(!old, `The replay after ${cursor} holds the event ${old?.id}.`, { shown: [replay] });
  const found = replay.events.map((event) => markers.findIndex((isMarker) => isMarker(event)) + 1).filter(Boolean);
  expectEqual(
    `Which of ${markers.length} events after ${cursor} the replay holds, and in what order`,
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

/** With a marker between, so that a log which keeps only the newest `state.changed` lacks one that was seen live. */
async function changeStateTwice(s: Sidecar, live: EventStream): Promise<void> {
  const [subsystem] = await Borrowed.upTo(1, s);
  if (!subsystem) throw new InUse();
  await subsystem.set({ conformance: 1 });
  await caughtUp(s, live);
  await subsystem.set({ conformance: 2 });
}

/** Browsers and libraries differ in how they spell the header. */
async function resumeInEachCase(s: Sidecar, cursor: SseEvent, missed: Matcher[]): Promise<void> {
  const spellings = ["Last-Event-ID", "Last-Event-Id"].map((name) => ({ [name]: cursor.id }));
  for (const headers of spellings) {
    const { live } = await subscribe(s.with({ variations: [] }), { headers });
    live.close();
    expectReplay(live, idOf(cursor), missed);
  }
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
    phase: "early",
    async run(s) {
      const { live, start } = await subscribe(s);
      const middle = await caughtUp(s, live);
      live.close();
      const missed = [await marker(s), await marker(s)];
      expectReplay(await replayFrom(s, start), idOf(start), [({ id }) => id === middle.id, ...missed]);
      const replay = await replayFrom(s, middle);
      expectReplay(replay, idOf(middle), missed);
      if (hasFixtures(s, "emit")) await resumeInEachCase(s, middle, missed);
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
    phase: "alone",
    async run(s) {
      const { live, start } = await subscribe(s);
      const { values, text, long } = awkward(s, "replay");
      const payloads = [...values, text, long(70_000)];
      const burst = distinctEvents(payloads.length, (index) => payloads[index]);
      if (hasFixtures(s, "emit")) await emit(s, burst);
      if (hasFixtures(s, "progress")) await call(s, "progress", { steps: 3, intervalMs: 0 });
      const inUse = hasFixtures(s, "setState") && (await orError(InUse, changeStateTwice(s, live)));
      await caughtUp(s, live);
      const content = ({ id, name, payload }: SseEvent) => ({ id, name, payload });
      const seenLive = live.events.filter((event) => idOf(event) > idOf(start)).map(content);
      for (const client of ["first", "second"]) {
        const replay = await replayFrom(s, start);
        const again = replay.events.filter(({ id }) => seenLive.some((event) => event.id === id)).map(content);
        await relyingOn(REPLAY_WORKS, () =>
          expectEqual(`The replay for the ${client} client`, again, seenLive, live, replay),
        );
      }
      return inUse ? `The replay of state.changed was not judged. ${inUse.message}` : undefined;
    },
  },
  {
    id: "replay.unmerged",
    needs: ["emit"],
    phase: "alone",
    async run(s) {
      const { start } = await subscribe(s);
      const name = unique("conformance.same");
      const burst = [1, 2, 2, 3, 4].map((payload) => ({ name, payload }));
      await emit(s, burst);
      // Once a marker is through, a sidecar that logs events as it sends them has logged these.
      await subscribe(s);
      await expectReplayed("the replay", await replayFrom(s, start), burst);
    },
  },
  {
    id: "replay.prompt",
    needs: ["safe-call"],
    phase: "alone",
    reliesOn: [...REPLAY_WORKS, "events.prompt"],
    async run(s) {
      const { live, start } = await subscribe(s);
      const last = await caughtUp(s, live);
      s.trail.replayedFrom = idOf(start);
      const deliver = async () => {
        const replay = await s.stream(resuming(start));
        return timed(s, replay, ({ id }) => id === last.id, replay.openedAt);
      };
      await expectPrompt(s, "the replay on an idle stream", deliver);
    },
  },
  crowdCheck("replay.seam", "seam", [], ["replay.{after-cursor,retains-count,unchanged}", "events.{same-ids,prompt}"]),
  {
    id: "replay.unreadable-id",
    needs: ["safe-call"],
    run: (s) => expectLiveAfter(s, ["abc", "", "7.5", "-5"]),
  },
  {
    id: "replay.future-id",
    needs: ["safe-call"],
    async run(s) {
      const { start } = await subscribe(s);
      await expectLiveAfter(s, [idOf(start) + 1_000_000_000n, "9".repeat(25)]);
    },
  },
  {
    id: "replay.without-cursor",
    needs: ["safe-call"],
    phase: "alone",
    async run(s) {
      const { live, start } = await subscribe(s);
      const earlier = [start, await caughtUp(s, live)].map(({ id }) => id);
      s.trail.replayedFrom = idOf(start) - 1n;
      const replay = (await subscribe(s, {})).live;
      const found = replay.events.map(({ id }) => id).filter((id) => earlier.includes(id));
      await relyingOn(REPLAY_WORKS, () =>
        expectEqual("The ids of two earlier events that a new client is sent", found, earlier, replay),
      );
    },
  },
];
