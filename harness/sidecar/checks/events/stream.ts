import { DEFAULT_HEARTBEAT_MS } from "../../../../specs/protocol/constants.ts";
import { eachAtOnce, NotRun, show } from "../../../runner/outcomes.ts";
import type { EventStream } from "../../http/event-stream.ts";
import type { Request } from "../../http/exchange.ts";
import { canEmit } from "../../steps/emit.ts";
import { caughtUp, resuming, settle, subscribe } from "../../steps/events.ts";
import { expectEqual, expectThat } from "../../steps/expect.ts";
import { type Delivery, expectPrompt } from "../../steps/promptness.ts";
import { HEALTH } from "../../steps/rows.ts";
import type { RunContext, Sidecar } from "../../steps/sidecar.ts";
import { type Check, check, LONG_HOLD_MS, longHold } from "../check.ts";

const NEVER_IDLE =
  "The stream was never idle. Run it while the agent is at rest, and send the heartbeat as a comment, not an event.";

const heartbeatOf = ({ heartbeatMs }: RunContext) => heartbeatMs ?? DEFAULT_HEARTBEAT_MS;

/** Waits for a comment, and gives the silence before it. Events count as signs of life, so they may keep one away. */
async function silenceBeforeComment(s: Sidecar, stream: EventStream): Promise<number> {
  const heartbeatMs = heartbeatOf(s.run);
  const allowedMs = 2 * heartbeatMs + s.allowed("heartbeat");
  const waited = s.time.stopwatch();
  let silence = s.time.stopwatch();
  // A greeting, or the further lines of one beat, are no beat of their own.
  await stream.watch(() => false, heartbeatMs / 4);
  const { comments } = stream;
  while (waited() < 2 * allowedMs) {
    const count = stream.events.length;
    const hasSpoken = () => stream.comments > comments || stream.events.length > count;
    const alive = await stream.watch(hasSpoken, allowedMs - silence());
    expectThat(!stream.ended, "The idle stream was closed.", { shown: [stream], reliesOn: ["events.stays-open"] });
    expectThat(alive, `The idle stream carried no comment for ${Math.round(silence())} ms.`, {
      expected: `a comment every ${heartbeatMs} ms`,
      actual: `${comments} in all`,
      reliesOn: ["events.heartbeat"],
      shown: [stream],
      allowedMs,
    });
    if (stream.comments > comments) return silence();
    silence = s.time.stopwatch();
  }
  throw new NotRun(NEVER_IDLE);
}

/** A busy machine lengthens some gaps, but a heartbeat that is too slow has no short ones. */
async function expectHeartbeats(s: Sidecar, stream: EventStream): Promise<void> {
  const heartbeatMs = heartbeatOf(s.run);
  const [shortWanted, mostLong] = heartbeatMs > 2000 ? [2, 2] : [4, 6];
  const long: number[] = [];
  for (let short = 0; short < shortWanted; ) {
    const gap = Math.round(await silenceBeforeComment(s, stream));
    if (gap <= 2 * heartbeatMs) short++;
    else long.push(gap);
    if (long.length === mostLong && heartbeatMs <= 2000) s.doubt();
    expectThat(long.length < mostLong, "The heartbeat is too slow.", {
      expected: `gaps of ${2 * heartbeatMs} ms at most`,
      actual: `gaps of ${show(long)} ms`,
      shown: [stream],
      allowedMs: Math.min(...long) - heartbeatMs,
    });
  }
}

/** Times the headers of a stream that has nothing to replay, less the time that a request takes anyway. */
async function openIdle(s: Sidecar, request: Partial<Request>): Promise<Delivery> {
  const usual = s.time.stopwatch();
  await s.send(HEALTH, s.connections.fresh());
  const dueAt = s.time.now() + usual();
  const stream = await s.stream(request);
  return { stream, dueAt, arrivedAt: stream.openedAt };
}

/** The stream by itself, whatever events it carries. */
export const STREAM_CHECKS: Check[] = [
  check("events.opens", async (s) => {
    expectEqual("The type of the stream", (await s.stream()).head.mediaType, "text/event-stream");
  }),
  check("events.headers-at-once", async (s) => {
    const first = await s.stream();
    await settle(s, first);
    const newest = first.events.findLast(({ id }) => id)?.id;
    const request = newest === undefined ? {} : resuming(newest);
    await expectPrompt(s, "the head of an idle stream", () => openIdle(s, request));
  }),
  check("events.stays-open", async (s) => {
    const stream = await s.stream();
    await settle(s, stream);
    await s.send(HEALTH);
    await stream.watch(() => false, 100);
    await settle(s, stream);
    expectThat(!stream.ended, "The stream was closed soon after it had opened.", { shown: [stream] });
  }),
  check("events.heartbeat", { needs: ["heartbeat"], plain: true }, async (s) => {
    // A second client, which has resumed and accepts gzip, is owed the same.
    const headers = { "last-event-id": "0", "accept-encoding": "gzip" };
    const streams = [await s.stream(), await s.stream({ headers })];
    // The stream is idle and the sidecar is not. `events.heartbeat-after-event` leaves it in peace.
    const stop = s.time.every(heartbeatOf(s.run) / 4, () => void s.send(HEALTH).catch(() => {}));
    await eachAtOnce(streams, (stream) => expectHeartbeats(s, stream)).finally(stop);
  }),
  check(
    "events.heartbeat-after-event",
    { needs: ["heartbeat", "safe-call"], phase: "alone", plain: true },
    async (s) => {
      const { live } = await subscribe(s);
      await silenceBeforeComment(s, live);
    },
  ),
  longHold("events.long-lived", [], async (s) => {
    const stream = await s.stream({}, { light: true });
    const age = s.time.stopwatch();
    await stream.watch(() => false, LONG_HOLD_MS);
    const evidence = { shown: [stream], reliesOn: ["events.stays-open"] };
    expectThat(!stream.ended, `The stream was closed after ${Math.round(age() / 1000)} s.`, evidence);
    const heardAt = Math.max(stream.commentTimes.at(-1) ?? 0, stream.events.at(-1)?.arrivedAt ?? 0, stream.openedAt);
    const silentMs = Math.round(s.time.now() - heardAt);
    const allowedMs = 2 * heartbeatOf(s.run) + 2 * s.allowed("heartbeat");
    expectThat(silentMs < allowedMs, `After 36 s, the stream had been silent for ${silentMs} ms.`, {
      shown: [stream],
      reliesOn: ["events.heartbeat"],
      allowedMs,
    });
    if (canEmit(s)) await caughtUp(s, stream);
  }),
];
