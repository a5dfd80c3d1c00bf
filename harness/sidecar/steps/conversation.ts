import { isDeepStrictEqual } from "node:util";
import { applyEvents, type StreamEvent } from "../../../specs/conversation/index.ts";
import { problemsUnder } from "../../../specs/validator.ts";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { EventStream, SseEvent } from "../http/event-stream.ts";
import type { Reply } from "../http/exchange.ts";
import { awkward } from "./awkward.ts";
import { follow, settle } from "./events.ts";
import { expectTaken, IN_CONVERSATION, isPutOff, messageOfText, post } from "./messages.ts";
import { CONVERSATION } from "./rows.ts";
import { oncePerRun, type Sidecar, unique } from "./sidecar.ts";

export function isPreview({ payload }: Pick<SseEvent, "payload">): boolean {
  return fieldsOf(payload).kind === "preview";
}

export function persisted(stream: EventStream): SseEvent[] {
  return stream.events.filter((event) => !isPreview(event));
}

/** A new client's stream, read until it has that many persisted events and has gone quiet. */
export async function replayed(s: Sidecar, count: number): Promise<EventStream> {
  const stream = await follow(s.with(IN_CONVERSATION), {});
  await stream.watch(() => stream.events.length >= count && persisted(stream).length >= count);
  await settle(s, stream);
  return stream;
}

const storedIn = ({ result }: Reply): unknown[] =>
  Array.isArray(result) ? result.filter((payload) => !isPreview({ payload })) : [];

const isStreamEvent = (payload: unknown): payload is StreamEvent =>
  !isPreview({ payload }) && problemsUnder("adapter-emit", payload).length === 0;

const fold = (events: unknown[]) => applyEvents(events.filter(isStreamEvent));

/**
 * Reads the history until it holds what the stream had carried at some moment of that read, or the last version of each
 * part of that. What was seen `first` counts in place of its replay, which may share a fault with the history.
 */
export function compareHistory(s: Sidecar, stream: EventStream, first: SseEvent[] = [], ms = s.allowed("prompt")) {
  async function compare() {
    const from = persisted(stream).length;
    const history = await s.send(CONVERSATION);
    const stored = storedIn(history);
    await stream.watch(() => persisted(stream).length >= stored.length, s.allowed("quiet"));
    const carried = [...first, ...persisted(stream).slice(first.length)].map(({ payload }) => payload);
    const holds = (events: unknown[]) =>
      stored.length < events.length ? isDeepStrictEqual(fold(stored), fold(events)) : isDeepStrictEqual(stored, events);
    const isLevel = [...Array(carried.length + 1).keys()].slice(from).some((count) => holds(carried.slice(0, count)));
    return { history, stored, carried, isLevel };
  }
  return s.poll(compare, ({ isLevel }) => isLevel, ms);
}

/** Reads the history after the first event and after the first preview, and then lets a client join. */
async function lookDuringReply(s: Sidecar, live: EventStream, earlier: number) {
  await live.watch(() => live.events.length > earlier);
  const first = await compareHistory(s, live, [], 0);
  await live.watch(() => live.events.slice(earlier).some(isPreview), s.allowed("replySilence"));
  const past = live.events.filter(isPreview);
  const [latecomer, second] = await Promise.all([follow(s.with(IN_CONVERSATION), {}), compareHistory(s, live, [], 0)]);
  return { compared: [first, second], past, latecomer };
}

/**
 * What a live client saw, and the history during a reply and after it. A message would set a real agent to work, so one
 * is posted only to a sidecar that shows, by its fixture tools, that it is there to be tested.
 */
export const watchConversation = oncePerRun(async (s) => {
  const before = await s.send(CONVERSATION);
  const live = await replayed(s, storedIn(before).length);
  const earlier = live.events.length;
  const text = `${unique("said")} ${awkward(s, "conversation").long(70_000)}`;
  const elapsed = s.time.stopwatch();
  const reply = s.run.takesMessages ? await s.sendUntil(messageOfText(text), (reply) => !isPutOff(reply)) : undefined;
  const isReplyingToOthers = !s.run.launcher && (live.events.at(-1)?.name ?? "result") !== "result";
  /** Absent if no message was posted, or the sidecar has no route or no room for it. */
  const answer = reply && isPutOff(reply) && isReplyingToOthers ? undefined : reply;
  const posted = answer?.succeeded;
  const during = posted ? await lookDuringReply(s, live, earlier) : undefined;
  const hasResult = () => live.events.slice(earlier).some(({ payload }) => fieldsOf(payload).kind === "result");
  for (let count = -1; posted && !hasResult() && count < live.events.length && elapsed() < 4 * s.timeoutMs; ) {
    count = live.events.length;
    await live.watch(hasResult, s.allowed("replySilence"));
  }
  const replyMs = posted ? elapsed() : undefined;
  const compared = await compareHistory(s, live);
  for (const stream of [live, during?.latecomer]) stream?.close();

  /** What a check is to judge. Nothing is no finding, unless the suite's message should have brought something. */
  function some<T>(items: T[], what: string): T[] {
    if (items.length > 0) return items;
    if (answer) expectTaken(answer);
    if (!answer || what === "preview")
      throw new NotRun(`The conversation had no ${what} to judge. Run it while the agent is replying.`);
    const reliesOn = ["conversation.{takes-message,event-ids,history-equals-stream,prompt}"];
    throw new Violation(`The sidecar took a message, but the conversation had no ${what}.`, {
      shown: [answer, live],
      reliesOn,
    });
  }
  return { live, before, during, after: compared.history, compared, text, answer, replyMs, some };
});

const QUICK_REPLY_MS = 250;
export const SLOW_REPLIES = "The suite posts many messages only under --start, or if replies are quick.";
export const resultsOn = (stream: EventStream) => stream.events.filter(({ name }) => name === "result").length;

/** Many messages would keep a sidecar with slow replies busy long after the run, unless the run then stops it. */
export const mayChat = oncePerRun(async (s) => {
  if (!s.run.takesMessages || s.run.launcher) return s.run.takesMessages;
  const { live, replyMs, answer } = await watchConversation(s);
  if (answer) expectTaken(answer);
  const quickMs = QUICK_REPLY_MS + 8 * s.run.roundTripMs;
  if (replyMs === undefined || replyMs < quickMs) return replyMs !== undefined;
  // That reply shared the machine with other checks, so two more are timed.
  const stream = await replayed(s, persisted(live).length);
  for (const due of [1, 2].map((more) => resultsOn(stream) + more)) {
    const taken = (await post(s, messageOfText("Go on"))) !== undefined;
    if (taken && (await stream.watch(() => resultsOn(stream) >= due, quickMs))) return true;
  }
  return false;
});
