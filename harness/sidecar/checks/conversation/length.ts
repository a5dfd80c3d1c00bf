// A conversation that is longer, and larger, than what a sidecar keeps for `/events`.

import { eachInTurn, NotRun } from "../../../runner/outcomes.ts";
import type { EventStream } from "../../http/event-stream.ts";
import { MIB } from "../../http/limits.ts";
import { mayChat, resultsOn, SLOW_REPLIES } from "../../steps/conversation.ts";
import { follow, settle } from "../../steps/events.ts";
import { expectEqual, expectThat, relyingOn } from "../../steps/expect.ts";
import { observedStory } from "../../steps/findings.ts";
import { readAlongside } from "../../steps/flood.ts";
import { IN_CONVERSATION, messageOfText, post, say, turnIn } from "../../steps/messages.ts";
import { CONVERSATION } from "../../steps/rows.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import { check } from "../check.ts";

/** More than the 256 of the event log, and than the 1,024 of a common queue. */
const LONG_CONVERSATION = 1100;
const POSTING_MS = 1500;
/** The kernel can buffer over 4 MiB for one connection. The fifth fills that, and a stall shows only at the next. */
const BACKED_UP_MIB = 6;

const [NO_LOSS, STALLED] = ["conversation.no-loss", "conversation.stalled-reader"];

const idsOn = (stream: EventStream) => stream.events.flatMap(({ id, name }) => (id && name !== "preview" ? id : []));

/** What is posted stays, so only a sidecar that the run will stop is sent enough to back a stream up. */
async function backUp(s: Sidecar, reader: EventStream): Promise<void> {
  if (!s.run.launcher) throw new NotRun('It needs --start "CMD".');
  await readAlongside(s, reader, 1, BACKED_UP_MIB, async () => {
    const count = reader.characters;
    const sentAt = await say(s, messageOfText("x".repeat(MIB)));
    return { sentAt, isLast: () => reader.characters > count + MIB };
  });
}

/** Posts until the conversation is long, the sidecar refuses, or time is up. */
async function lengthen(s: Sidecar, reader: EventStream): Promise<void> {
  const [elapsed, results] = [s.time.stopwatch(), resultsOn(reader)];
  const goOn = () => relyingOn([STALLED], () => post(s, messageOfText("Go on")));
  for (let posted = 0; idsOn(reader).length < LONG_CONVERSATION && elapsed() < POSTING_MS; posted += 10) {
    const taken = await Promise.all(Array.from({ length: 10 }, goOn));
    const turnIds = taken.flatMap((one) => one?.turnId ?? []);
    await relyingOn(["conversation.overlap"], () =>
      expectEqual("The turns of equal messages", turnIds, [...new Set(turnIds)]),
    );
    if (taken.includes(undefined) || posted * 3 > LONG_CONVERSATION) return;
    if (!s.run.launcher) await reader.watch(() => resultsOn(reader) >= results + posted - 10, POSTING_MS - elapsed());
  }
}

/** The stream must come to hold these ids, or else the first of them and then end. */
async function expectWhole(s: Sidecar, who: string, stream: EventStream, due: string[]): Promise<void> {
  if (due.length > 0) await stream.arrival(({ id }) => id === due.at(-1));
  const received = idsOn(stream).slice(0, due.length);
  const gapAt = due.findIndex((id, at) => received[at] !== id);
  const message = `The stream of ${who} lacks the event ${due[gapAt]}, which is number ${gapAt + 1} of ${due.length}.`;
  const evidence = { shown: [stream], scope: who, allowedMs: s.timeoutMs };
  expectThat(gapAt < 0 || (stream.ended && gapAt === received.length), message, evidence);
}

const lacking = (seen: unknown[], kept: unknown[]) => {
  const known = new Set(kept);
  return seen.filter((id) => id && !known.has(id));
};

/** Lengthens the conversation past a client that has paused, and compares what each kind of client then has. */
const longConversation = observedStory([NO_LOSS, STALLED], async (s, judge, findings) => {
  const [reader, paused] = [await follow(s, {}, { light: true }), await s.stream({}, { light: true })];
  await Promise.all([settle(s, reader), settle(s, paused)]);
  paused.pause();
  const isShort = idsOn(reader).length < LONG_CONVERSATION;
  if (isShort && !(await mayChat(s))) throw new NotRun(`It needs a long conversation. ${SLOW_REPLIES}`);
  await judge(STALLED, () => backUp(s, reader));
  if (isShort) await lengthen(s, reader);
  await settle(s, reader);
  const [seen, turns] = [idsOn(reader), reader.events.map(({ payload }) => turnIn(payload).id)];
  const replay = await follow(s, {}, { light: true });
  // A client that joins, and does not read its replay, must hold up nobody either.
  replay.pause();
  const history = await relyingOn([STALLED], () => s.send(CONVERSATION));
  replay.readOn();
  await replay.arrival(({ id }) => id === seen.at(-1));
  await settle(s, replay);
  const all = idsOn(replay);
  paused.readOn();
  await judge(NO_LOSS, async () => {
    expectEqual("The events that the replay of a long conversation lacks", lacking(seen, all), [], replay);
    const clients = Object.entries({ "a live client": reader, "a client that had paused": paused });
    await eachInTurn(clients, ([who, stream]) => expectWhole(s, who, stream, all));
    const stored = [history.result].flat().map((event) => turnIn(event).id);
    expectEqual("The turns that the history of a long conversation lacks", lacking(turns, stored), [], history);
  });
  if (all.length < LONG_CONVERSATION) findings.note = `The conversation could be made only ${all.length} events long.`;
});

export const LONG_CONVERSATION_CHECKS = [NO_LOSS, STALLED].map((id) =>
  check(id, { needs: ["conversation"], phase: "harmful", plain: true }, (s) =>
    longConversation(s.with(IN_CONVERSATION), id),
  ),
);
