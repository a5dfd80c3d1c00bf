import { eachInTurn, NotRun } from "../../../runner/outcomes.ts";
import { fieldsOf } from "../../../text/fields.ts";
import type { EventStream } from "../../http/event-stream.ts";
import { MIB } from "../../http/limits.ts";
import {
  CONVERSATION,
  CONVERSATION_EVENTS,
  expectTaken,
  followConversation,
  persisted,
  post,
  watchConversation,
} from "../../steps/conversation.ts";
import { resuming, settle } from "../../steps/events.ts";
import { expectEqual, expectThat } from "../../steps/expect.ts";
import { expectPrompt, timed } from "../../steps/promptness.ts";
import { oncePerRun, type Sidecar, unique } from "../../steps/sidecar.ts";
import type { Check } from "../check.ts";

/** More than the 256 of the event log, and than the 1,024 of a common queue. */
const LONG_CONVERSATION = 1100;
const POSTING_MS = 1500;
const QUICK_REPLY_MS = 250;
/** More than the kernel buffers for one connection. */
const BACKED_UP_MIB = 5;

const idsOn = (stream: EventStream) => stream.events.flatMap(({ id, name }) => (id && name !== "preview" ? id : []));
const resultsOn = (stream: EventStream) => stream.events.filter(({ name }) => name === "result").length;

async function conversationSoFar(s: Sidecar) {
  const { live, some } = await watchConversation(s);
  return { ids: some(idsOn(live), "event with an id"), count: persisted(live).length };
}

/** Many messages would keep a sidecar with slow replies busy long after the run, unless the run then stops it. */
const mayPost = oncePerRun(async (s) => {
  const { live, replyMs, answer } = await watchConversation(s);
  if (answer) expectTaken(answer);
  const quickMs = QUICK_REPLY_MS + 8 * s.run.roundTripMs;
  if (replyMs === undefined) return false;
  if (s.run.launcher || replyMs < quickMs) return true;
  // That reply shared the machine with other checks, so two more are timed.
  const stream = await followConversation(s, idsOn(live).at(-1), true);
  for (const posted of [1, 2]) {
    if ((await post(s, "Go on")) && (await stream.watch(() => resultsOn(stream) >= posted, quickMs))) return true;
  }
  return false;
});

/** Posts until the conversation is long, the sidecar refuses, or time is up. */
async function lengthen(s: Sidecar, reader: EventStream, missing: number): Promise<void> {
  // What is posted stays, so only a sidecar that the run will stop is sent enough to back a stream up.
  for (let sent = 0; s.run.launcher && sent < BACKED_UP_MIB; sent++) await post(s, "x".repeat(MIB));
  const elapsed = s.time.stopwatch();
  for (let posted = 0; posted * 3 < missing && elapsed() < POSTING_MS; posted += 10) {
    const taken = await Promise.all(Array.from({ length: 10 }, () => post(s, "Go on")));
    if (taken.includes(false)) return;
    const answered = () => resultsOn(reader) >= posted - 10;
    if (!s.run.launcher) await reader.watch(answered, POSTING_MS - elapsed());
  }
}

/** The stream must come to hold these ids, or else the first of them and then end. */
async function expectWhole(s: Sidecar, who: string, stream: EventStream, due: string[]): Promise<void> {
  if (due.length > 0) await stream.arrival(({ id }) => id === due.at(-1));
  const received = idsOn(stream).slice(0, due.length);
  const gapAt = due.findIndex((id, at) => received[at] !== id);
  const message = `The stream of ${who} lacks the event ${due[gapAt]}, which is number ${gapAt + 1} of ${due.length}.`;
  expectThat(gapAt < 0 || (stream.ended && gapAt === received.length), message, {
    shown: [stream],
    scope: who,
    allowedMs: s.timeoutMs,
  });
}

async function expectNothingLost(s: Sidecar): Promise<string | undefined> {
  const { ids, count } = await conversationSoFar(s);
  if (count < LONG_CONVERSATION && !(await mayPost(s))) {
    throw new NotRun("It needs a long conversation. The suite makes one only under --start, or if replies are quick.");
  }
  const cursor = ids.at(-1) ?? "";
  const reader = await followConversation(s, cursor, true);
  const paused = await s.stream({ ...CONVERSATION_EVENTS, ...resuming(cursor) }, { light: true });
  paused.pause();
  if (count < LONG_CONVERSATION) await lengthen(s, reader, LONG_CONVERSATION - count);
  await settle(s, reader);
  const seenLive = [...ids, ...idsOn(reader)];
  const turnIds = (events: unknown[]) => new Set(events.map((event) => fieldsOf(fieldsOf(event).turn).id));
  const turnsSeen = turnIds(reader.events.map(({ payload }) => payload));
  const history = await s.send(CONVERSATION);
  const replay = await followConversation(s, undefined, true);
  await replay.arrival(({ id }) => id === seenLive.at(-1));
  await settle(s, replay);
  const all = idsOn(replay);
  const replayed = new Set(all);
  expectEqual(
    "The events that the replay of a long conversation lacks",
    seenLive.filter((id) => !replayed.has(id)),
    [],
    replay,
  );
  paused.readOn();
  const clients = Object.entries({ "a live client": reader, "a client that had paused": paused });
  await eachInTurn(clients, ([who, stream]) => expectWhole(s, who, stream, all.slice(all.indexOf(cursor) + 1)));
  const stored = turnIds([history.result].flat());
  expectEqual(
    "The turns that the history of a long conversation lacks",
    [...turnsSeen].filter((id) => id && !stored.has(id)),
    [],
    history,
  );
  return all.length < LONG_CONVERSATION ? `The conversation could be made only ${all.length} events long.` : undefined;
}

async function expectPromptConversation(s: Sidecar): Promise<string | undefined> {
  const { ids } = await conversationSoFar(s);
  await expectPrompt(s, "the replay of the conversation", async () => {
    const replay = await followConversation(s, ids.at(-2));
    return timed(s, replay, ({ id }) => id === ids.at(-1), replay.openedAt);
  });
  const { live, text } = await watchConversation(s);
  if (!live.events.some(({ data }) => data.includes(text.slice(0, 16))) || !(await mayPost(s))) {
    return "Only the replay was judged. The suite posts more messages only under --start, or if replies are quick.";
  }
  const stream = await followConversation(s, ids.at(-1));
  let isFull = false;
  await expectPrompt(s, "the turn of a message", async () => {
    const said = unique("said");
    isFull ||= !(await post(s, said));
    return isFull ? { stream, dueAt: 0, arrivedAt: 0 } : timed(s, stream, ({ data }) => data.includes(said));
  });
  return isFull ? "Only the replay was judged, since the sidecar had no room for more messages." : undefined;
}

const deliveryCheck = (id: string, run: (s: Sidecar) => Promise<string | undefined>): Check => ({
  id,
  needs: ["conversation"],
  phase: "harmful",
  plain: true,
  reliesOn: ["conversation.{frames,event-ids,resume,replay-equals-live}"],
  run,
});

export const CONVERSATION_DELIVERY_CHECKS: Check[] = [
  deliveryCheck("conversation.prompt", expectPromptConversation),
  deliveryCheck("conversation.no-loss", expectNothingLost),
];
