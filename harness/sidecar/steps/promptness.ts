import type { EventStream } from "../wire/event-stream.ts";
import type { Matcher } from "./events.ts";
import { expectThat } from "./expect.ts";
import type { Sidecar } from "./sidecar.ts";

/** How long "promptly" is. */
export const PROMPT_MS = 1000;
const MOST_LATE = 3;
const MOST_ON_A_BEAT = 10;
/** Where in the heartbeat's period each try begins. A fixed delay cannot end on a beat from both places. */
const OFFSETS = [0, 0, 0.35, 0.35];
/** A delay that is worth a second look, where the heartbeat is not known. */
const NOTICEABLE_MS = 50;

/** When something was due on a stream, and when it came, by `performance.now()`. */
export interface Delivery {
  stream: EventStream;
  dueAt: number;
  arrivedAt: number | undefined;
}

/** Whether it was held back, and then came with a comment or at the time of one. */
async function cameOnABeat(
  s: Sidecar,
  { stream, dueAt, arrivedAt = 0 }: Delivery,
  before?: Delivery,
): Promise<boolean> {
  const beat = s.run.heartbeatMs;
  const sameStream = before?.stream === stream;
  // On a new stream the heartbeat may start with the connection, so no offset tells it from a fixed delay.
  if (arrivedAt - dueAt < (beat ? beat * (sameStream ? 0.1 : 0.4) : NOTICEABLE_MS)) return false;
  await stream.watch(() => false, 5);
  if (stream.commentTimes.some((at) => Math.abs(at - arrivedAt) < 5)) return true;
  const earlierBeat = sameStream ? before.arrivedAt : dueAt;
  const beats = (arrivedAt - (earlierBeat ?? 0)) / (beat ?? Number.NaN);
  return beats > 0.5 && Math.abs(beats - Math.round(beats)) < 0.15;
}

/**
 * Twice in a row, what `deliver` causes must come in time and without the help of a heartbeat. Nothing else is caused
 * meanwhile, since a later write could push it out of a buffer.
 */
export async function expectPrompt(s: Sidecar, what: string, deliver: () => Promise<Delivery>): Promise<void> {
  const { heartbeatMs = 0 } = s.run;
  let [inARow, late, onABeat] = [0, 0, 0];
  for (let tries = 0, before: Delivery | undefined; inARow < 2; tries++) {
    if (onABeat > 0 && heartbeatMs < PROMPT_MS) await s.pause(heartbeatMs * (OFFSETS[tries % OFFSETS.length] ?? 0));
    const delivery = await deliver();
    const delayMs = (delivery.arrivedAt ?? Number.POSITIVE_INFINITY) - delivery.dueAt;
    const evidence = { shown: [delivery.stream], tentative: true, allowedMs: PROMPT_MS };
    const isLate = delayMs > PROMPT_MS;
    const held = !isLate && (await cameOnABeat(s, delivery, before));
    inARow = isLate || held ? 0 : inARow + 1;
    late += Number(isLate);
    onABeat += Number(held);
    expectThat(late < MOST_LATE, `${MOST_LATE} times, ${what} had not arrived after ${PROMPT_MS} ms.`, evidence);
    expectThat(onABeat < MOST_ON_A_BEAT, `${onABeat} times, ${what} arrived only with the next heartbeat.`, {
      ...evidence,
      expected: "the stream to be flushed after every write",
      actual: `a delay of ${Math.round(delayMs)} ms`,
    });
    if (before?.stream !== delivery.stream) before?.stream.close();
    before = delivery;
  }
}

/** Times the first event that matches. */
export async function timed(stream: EventStream, matches: Matcher, dueAt = performance.now()): Promise<Delivery> {
  return {
    stream,
    dueAt,
    arrivedAt: (await stream.arrival(matches, PROMPT_MS + dueAt - performance.now()))?.arrivedAt,
  };
}
