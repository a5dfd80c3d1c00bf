import { RETAINED_EVENTS } from "../../../../specs/protocol/constants.ts";
import { orError } from "../../../runner/outcomes.ts";
import type { EventStream, SseEvent } from "../../http/event-stream.ts";
import { awkward } from "../../steps/awkward.ts";
import { call, hasFixtures } from "../../steps/calls.ts";
import { canEmit, distinctEvents, emit, expectDelivered, marker } from "../../steps/emit.ts";
import { caughtUp, follow, goLive, idOf, resuming, subscribe } from "../../steps/events.ts";
import { expectEqual, expectThat, relyingOn } from "../../steps/expect.ts";
import { expectPrompt, timed } from "../../steps/promptness.ts";
import { expectReplayed, pastEvents, REPLAY_WORKS, replayFrom } from "../../steps/replay.ts";
import { type Sidecar, unique } from "../../steps/sidecar.ts";
import { Borrowed, InUse } from "../../steps/state.ts";
import { type Check, check } from "../check.ts";
import { crowdCheck } from "../race.ts";

/** Browsers and libraries differ in how they spell the header. */
const HEADER_NAMES = ["last-event-id", "Last-Event-ID", "Last-Event-Id"];

/** Resumes from the first, a middle and the last of some events. Each replay must hold those after it, and no earlier one. */
async function expectResumes(s: Sidecar): Promise<void> {
  const known = await pastEvents(s);
  // With no client connected. A conversation's replies have seen to that.
  const missed = s.inConversation ? [] : [await marker(s), await marker(s)];
  const sameAs = (earlier: SseEvent) => (event: SseEvent) => event.id === earlier.id;
  const due = [...known.map(sameAs), ...missed];
  for (const [turn, at] of [0, known.length >> 1, known.length - 1].entries()) {
    const cursor = known[at] as SseEvent;
    const replay = await replayFrom(s.with({ variations: [] }), cursor, known.at(-1), HEADER_NAMES[turn]);
    const old = replay.events.find((event) => !s.inConversation && idOf(event) <= idOf(cursor));
    expectThat(!old, `The replay after ${cursor.id} holds the event ${old?.id}.`, { shown: [replay] });
    const found = replay.events.map((event) => due.findIndex((isDue) => isDue(event)) + 1).filter(Boolean);
    const what = `Which of ${due.length} events the replay holds after number ${at + 1}, and in what order`;
    expectEqual(what, found, due.map((_, place) => place + 1).slice(at + 1), replay);
  }
}

/** The newest id has nothing after it, and while the event 1 is retained, 0 is neither evicted nor in the future. */
async function resumeAtBothEnds(s: Sidecar): Promise<void> {
  const { live } = await subscribe(s, {});
  await s.pause(s.allowed("quiet"));
  live.close();
  const newest = live.events.at(-1) as SseEvent;
  const old = (await replayFrom(s, newest)).events.find((event) => idOf(event) <= idOf(newest));
  expectThat(!old, `The replay after ${newest.id} holds the event ${old?.id}.`);
  if (idOf(newest) >= RETAINED_EVENTS / 2 || live.events[0]?.number !== 1n) return;
  expectEqual("The first id that the replay holds after 0", (await replayFrom(s, 0n)).events[0]?.id, "1");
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

async function expectLiveAfter(s: Sidecar, cursors: (bigint | string)[]): Promise<void> {
  const streams = [];
  for (const cursor of cursors) streams.push(await follow(s, resuming(cursor)));
  await goLive(s, ...(streams as [EventStream]));
}

export const REPLAY_CHECKS: Check[] = [
  check("replay.after-cursor", { needs: ["safe-call"], phase: "unwatched" }, async (s) => {
    if (!s.inConversation) await resumeAtBothEnds(s);
    await expectResumes(s);
    if (!s.inConversation && canEmit(s)) await resumeAcrossPowerOfTen(s);
  }),
  check("replay.unchanged", { needs: ["safe-call"], phase: "alone" }, async (s) => {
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
  }),
  check("replay.unmerged", { needs: ["emit"], phase: "alone" }, async (s) => {
    const { start } = await subscribe(s);
    const name = unique("conformance.same");
    const burst = [1, 2, 2, 3, 4].map((payload) => ({ name, payload }));
    await emit(s, burst);
    // Once a marker is through, a sidecar that logs events as it sends them has logged these.
    await subscribe(s);
    await expectReplayed("the replay", await replayFrom(s, start), burst);
  }),
  check("replay.prompt", { needs: ["safe-call"], phase: "alone" }, async (s) => {
    const [start = "", last] = (await pastEvents(s)).slice(-2);
    const deliver = async () => {
      const replay = await s.stream(resuming(start));
      return timed(s, replay, ({ id }) => id === last?.id, replay.openedAt);
    };
    await expectPrompt(s, "the replay on an idle stream", deliver);
  }),
  crowdCheck("replay.seam"),
  check("replay.unreadable-id", { needs: ["safe-call"] }, (s) =>
    expectLiveAfter(s, ["abc", "", "7.5", "-5", "NaN", "1, 2"]),
  ),
  check("replay.future-id", { needs: ["safe-call"] }, async (s) => {
    const newest = (await pastEvents(s)).at(-1)?.number ?? 0n;
    s.trail.replayedFrom = undefined;
    await expectLiveAfter(s, [newest + 1_000_000_000n, 2n ** 63n + newest, "9".repeat(25)]);
  }),
  check("replay.without-cursor", { needs: ["safe-call"], phase: "alone" }, async (s) => {
    const { live, start } = await subscribe(s);
    const earlier = [start, await caughtUp(s, live)].map(({ id }) => id);
    s.trail.replayedFrom = idOf(start) - 1n;
    const replay = (await subscribe(s, {})).live;
    const found = replay.events.map(({ id }) => id).filter((id) => earlier.includes(id));
    await relyingOn(REPLAY_WORKS, () =>
      expectEqual("The ids of two earlier events that a new client is sent", found, earlier, replay),
    );
  }),
];
