import { NotRun, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { EventStream, SseEvent } from "../http/event-stream.ts";
import type { Reply, Request } from "../http/exchange.ts";
import { awkward } from "./awkward.ts";
import { hasFixtures } from "./calls.ts";
import { resuming, settle } from "./events.ts";
import { isError, unexpected } from "./expect.ts";
import { oncePerRun, type Sidecar, unique } from "./sidecar.ts";

export const CONVERSATION: Request = { method: "GET", path: "/conversation" };
export const CONVERSATION_EVENTS: Request = { method: "GET", path: "/conversation/events" };

export function isPreview({ payload }: Pick<SseEvent, "payload">): boolean {
  return fieldsOf(payload).kind === "preview";
}

export function persisted(stream: EventStream): SseEvent[] {
  return stream.events.filter((event) => !isPreview(event));
}

const TAKES_MESSAGE = "conversation.takes-message";

/** A stream that resumes if the sidecar drops it for falling behind, as the sidecar may. */
export function followConversation(s: Sidecar, cursor?: string, light = false): Promise<EventStream> {
  return s.stream({ ...CONVERSATION_EVENTS, ...(cursor && resuming(cursor)) }, { light, onResume() {} });
}

const send = (s: Sidecar, text: string) => s.post("/conversation/messages", { text });
/** Earlier messages may be waiting for their replies, or the session was just swapped. */
const isPutOff = (reply: Reply) => isError(reply, "rate_limited", "stale_context");

export function expectTaken(answer: Reply): void {
  if (!answer.succeeded) throw unexpected(answer, "200 with a result", [TAKES_MESSAGE]);
}

/** One more message, for a sidecar that has taken the first. Says whether it had room. */
export async function post(s: Sidecar, text: string): Promise<boolean> {
  const answer = await send(s, text);
  if (!isPutOff(answer)) expectTaken(answer);
  return answer.succeeded;
}

/** A new client's stream, read until it has that many persisted events and has gone quiet. */
export async function replayed(s: Sidecar, count: number, cursor?: string): Promise<EventStream> {
  const stream = await followConversation(s, cursor);
  await stream.watch(() => stream.events.length >= count && persisted(stream).length >= count);
  await settle(s, stream);
  return stream;
}

const entryCount = ({ result }: { result: unknown }) =>
  Array.isArray(result) ? result.filter((payload) => !isPreview({ payload })).length : 0;

/**
 * What a live client saw, and the history during a reply and after it. A message would set a real agent to work, so one
 * is posted only to a sidecar that shows, by its fixture tools, that it is there to be tested.
 */
export const watchConversation = oncePerRun(async (s) => {
  const before = await s.send(CONVERSATION);
  let during = before;
  const live = await replayed(s, entryCount(before));
  const earlier = live.events.length;
  const text = `${unique("said")} ${awkward(s, "conversation").long(70_000)}`;
  const elapsed = s.time.stopwatch();
  const reply = hasFixtures(s, "echo")
    ? await s.poll(
        () => send(s, text),
        (reply) => !isPutOff(reply),
      )
    : undefined;
  const isReplyingToOthers = !s.run.launcher && (live.events.at(-1)?.name ?? "result") !== "result";
  const isExcused = reply && ([404, 405].includes(reply.status) || (isPutOff(reply) && isReplyingToOthers));
  /** Absent if no message was posted, or the sidecar has no route or no room for it. */
  const answer = isExcused ? undefined : reply;
  const posted = answer?.succeeded;
  if (posted) {
    await live.watch(() => live.events.length > earlier);
    await live.watch(() => live.events.slice(earlier).some(isPreview), s.allowed("replySilence"));
    during = await s.send(CONVERSATION);
  }
  const hasResult = () => live.events.slice(earlier).some(({ payload }) => fieldsOf(payload).kind === "result");
  for (let count = -1; posted && !hasResult() && count < live.events.length && elapsed() < 4 * s.timeoutMs; ) {
    count = live.events.length;
    await live.watch(hasResult, s.allowed("replySilence"));
  }
  const replyMs = posted ? elapsed() : undefined;
  // Both are read until they are level, because a live conversation may move on between the two.
  const after = await s.poll(
    () => s.send(CONVERSATION),
    (history) => entryCount(history) === persisted(live).length,
    s.allowed("moment"),
  );
  live.close();

  /** What a check is to judge. Nothing is no finding, unless the suite's message should have brought something. */
  function some<T>(items: T[], what: string): T[] {
    if (items.length > 0) return items;
    if (answer) expectTaken(answer);
    if (!answer || what === "preview")
      throw new NotRun(`The conversation had no ${what} to judge. Run it while the agent is replying.`);
    const reliesOn = [TAKES_MESSAGE, "conversation.{event-ids,history-equals-stream,prompt}"];
    throw new Violation(`The sidecar took a message, but the conversation had no ${what}.`, {
      shown: [answer, live],
      reliesOn,
    });
  }
  return { live, before, during, after, text, answer, replyMs, some };
});
