import { NotRun } from "../../runner/outcomes.ts";
import type { EventStream } from "../http/event-stream.ts";
import type { Matcher } from "./emit.ts";
import { expectThat } from "./expect.ts";
import type { Sidecar } from "./sidecar.ts";

const MOST_LATE = 3;
/** By how many the prompt deliveries must outnumber those that came on a beat, and the other way round. */
const LEAD_TO_PASS = 4;
const LEAD_TO_FAIL = 8;
const MOST_SAMPLES = 40;
/** Where in the heartbeat's period a sample begins. A fixed delay cannot end on a beat from all of these places. */
const OFFSETS = [0, 0.35, 0.6];
/** A delay that is worth a second look, where the heartbeat is not known. */
const NOTICEABLE_MS = 50;

/** When something was due on a stream, and when it came, by the run's clock. */
export interface Delivery {
  stream: EventStream;
  dueAt: number;
  arrivedAt: number | undefined;
}

/** What one delivery that was in time counts for. */
const VOTES = {
  prompt: 1,
  /** It came with a comment, but out of step. Either the sidecar writes in batches, or the machine was busy. */
  batched: 0.5,
  /** It came quickly, but only because a beat was due. */
  lucky: 0,
  onABeat: -1,
};

async function kindOf(s: Sidecar, delivery: Delivery, before: Delivery | undefined, offset: number) {
  const { stream, dueAt, arrivedAt = 0 } = delivery;
  const beat = s.run.heartbeatMs;
  const sameStream = before?.stream === stream;
  const inStepWith = (earlier = Number.NaN) => {
    const beats = (arrivedAt - earlier) / (beat ?? Number.NaN);
    return beats > 0.5 && Math.abs(beats - Math.round(beats)) < 0.15;
  };
  // On a new stream the heartbeat may start with the connection.
  const inStep = inStepWith(before?.arrivedAt) || (!sameStream && inStepWith(dueAt));
  const isQuick = arrivedAt - dueAt < (beat ? beat * (sameStream ? 0.1 : 0.4) : NOTICEABLE_MS);
  if (isQuick) return inStep && offset > 0 ? "lucky" : "prompt";
  if (inStep) return "onABeat";
  await stream.watch(() => false, 5);
  if (!stream.commentTimes.some((at) => Math.abs(at - arrivedAt) < 5)) return "prompt";
  return beat ? "batched" : "onABeat";
}

/**
 * What `deliver` causes must come in time and without the help of a heartbeat. On a busy machine one sample can look
 * either way, so it takes them until one kind leads. Nothing else is caused meanwhile, since a later write could push it out
 * of a buffer.
 */
export async function expectPrompt(s: Sidecar, what: string, deliver: () => Promise<Delivery>): Promise<void> {
  const { heartbeatMs = Number.POSITIVE_INFINITY } = s.run;
  const beatIsShort = heartbeatMs <= 2 * s.allowed("prompt");
  let [lead, late, onABeat, turn] = [0, 0, 0, 0];
  for (let samples = 0, before: Delivery | undefined; lead < (beatIsShort ? LEAD_TO_PASS : 2); samples++) {
    if (samples === MOST_SAMPLES) {
      s.doubt();
      throw new NotRun(`It is unclear whether ${what} waits for the heartbeat.`);
    }
    const offset = beatIsShort ? (OFFSETS[turn % OFFSETS.length] ?? 0) : 0;
    if (offset) await s.pause(heartbeatMs * offset);
    const delivery = await deliver();
    const delayMs = (delivery.arrivedAt ?? Number.POSITIVE_INFINITY) - delivery.dueAt;
    if (delayMs > s.allowed("prompt")) [late, lead] = [late + 1, Math.min(lead, 0)];
    else {
      const kind = await kindOf(s, delivery, before, offset);
      lead += VOTES[kind];
      if (VOTES[kind] <= 0) turn++;
      if (kind === "onABeat") onABeat++;
    }
    if (late === MOST_LATE || lead <= -LEAD_TO_FAIL) s.doubt();
    const evidence = { shown: [delivery.stream] };
    expectThat(late < MOST_LATE, `${MOST_LATE} times, ${what} had not arrived after ${s.allowed("prompt")} ms.`, {
      ...evidence,
      allowedMs: s.allowed("prompt"),
    });
    expectThat(lead > -LEAD_TO_FAIL, `${onABeat} times, ${what} arrived only with the next heartbeat.`, {
      ...evidence,
      expected: "a flush after every write. If the sidecar flushes on a timer of its own, set a longer heartbeat.",
      actual: `a delay of ${Math.round(delayMs)} ms`,
    });
    if (before?.stream !== delivery.stream) before?.stream.close();
    before = delivery;
  }
}

/** Times the first event that matches. */
export async function timed(
  s: Sidecar,
  stream: EventStream,
  matches: Matcher,
  dueAt = s.time.now(),
): Promise<Delivery> {
  const event = await stream.arrival(matches, s.allowed("prompt") + dueAt - s.time.now());
  return { stream, dueAt, arrivedAt: event?.arrivedAt };
}
