import { eachAtOnce, eachInTurn } from "../../runner/outcomes.ts";
import { type EventStream, named, type SseEvent } from "../http/event-stream.ts";
import { watchConversation } from "../steps/conversation.ts";
import { distinctEvents, emit, type Matcher } from "../steps/emit.ts";
import { follow, idOf, reached, resuming } from "../steps/events.ts";
import { expectEqual, expectOk, expectThat } from "../steps/expect.ts";
import { isTurnWith, messageOfText, post, turnIn } from "../steps/messages.ts";
import { CONVERSATION } from "../steps/rows.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";

const EMITTERS = 2;

interface Joiner {
  stream: EventStream;
  cursor: SseEvent | undefined;
  /** It left while events were still coming. */
  hasLeft?: boolean;
}

/** One round of clients that emit, or post messages, while others connect, resume and leave. */
export class EventRace {
  private readonly caused: Matcher[][] = Array.from({ length: EMITTERS }, () => []);
  /** Also those that were refused. */
  private readonly messages: { isOwn: Matcher; turnId: unknown }[] = [];
  private readonly joiners: Promise<Joiner>[] = [];

  constructor(
    private readonly s: Sidecar,
    private readonly live: EventStream,
    private readonly start: SseEvent,
  ) {}

  get joins(): number {
    return this.joiners.length;
  }

  /** The last client to join has events still to come. Messages stay, so there are few, and clients join in groups. */
  async play(): Promise<void> {
    const [turns, joiningTurns, joinsPerTurn] = this.s.inConversation ? [2, 2, 4] : [11, 8, 1];
    await eachAtOnce(this.caused, async (own) => {
      const joined = [];
      for (let turn = 0; turn < turns; turn++) {
        for (let join = 0; turn < joiningTurns && join < joinsPerTurn; join++) joined.push(this.join(joined.length));
        own.push(...(await this.cause(1 + (turn % 3))));
        const leaving = turn % 4 === 0 && (await joined[turn - 3]);
        if (leaving) Object.assign(leaving, { hasLeft: true }).stream.close();
      }
    });
    await Promise.all(this.joiners);
  }

  /** The client that was there all along must have every event once, each emitter's in order, under rising ids. */
  async judgeLive(): Promise<void> {
    const { s, live } = this;
    for (const own of this.caused) {
      const found = live.events.map((event) => own.findIndex((isOwn) => isOwn(event)) + 1).filter(Boolean);
      const due = own.map((_, at) => at + 1);
      const what = `Which of ${own.length} events a live stream, while several clients emit, holds, and in what order`;
      // A turn may be sent again, in a later version.
      expectEqual(what, s.inConversation ? [...new Set(found)] : found, due, live);
    }
    if (s.inConversation) return this.judgeTurns();
    const ids = this.ours(live).map(idOf);
    const rising = ids.every((id, at) => at === 0 || id > (ids[at - 1] ?? id));
    expectThat(rising, "Events that were pushed at the same time came with ids that do not rise.", {
      shown: [live],
      cause: "events.ids-rise",
    });
  }

  /** Each client that joined must have what that one has, from its own place on. */
  async judgeSeams(end: SseEvent): Promise<void> {
    const idsOn = (stream: EventStream) => this.ours(stream, end).map(({ id, name }) => `${id} ${name}`);
    await eachInTurn(await Promise.all(this.joiners), async ({ stream, cursor, hasLeft }) => {
      if (!hasLeft) await reached(stream, ({ name, data }) => name === end.name && data === end.data);
      const [all, received] = [idsOn(this.live), idsOn(stream)];
      const from = cursor ? this.ours(this.live, cursor).length : Math.max(0, all.indexOf(received[0] ?? ""));
      const what = `a stream that ${cursor ? `resumed from ${cursor.id}` : "opened"} while events were being pushed`;
      const due = all.slice(from).slice(0, hasLeft ? received.length : undefined);
      expectEqual(`The ids of the emitted events on ${what}`, received, due, stream);
    });
  }

  /** Each message that was taken is a turn of its own, and the history has them in the stream's order. */
  private async judgeTurns(): Promise<void> {
    const { s, live } = this;
    const turnIdsOf = (isOwn: Matcher) => [
      ...new Set(live.events.filter(isOwn).map(({ payload }) => turnIn(payload).id)),
    ];
    const given = this.messages.map(({ turnId }) => (turnId === undefined ? [] : [turnId]));
    const found = this.messages.map(({ isOwn }) => turnIdsOf(isOwn));
    expectEqual("The turn of each message that overlapped, by the id that it was answered", found, given, live);
    const ids = turnIdsOf((event) => this.messages.some(({ isOwn }) => isOwn(event)));
    expectEqual("The number of turns for messages that overlapped", ids.length, given.flat().length, live);
    const history = await s.send(CONVERSATION);
    const stored = new Set([expectOk(history)].flat().map((event) => turnIn(event).id));
    const kept = [...stored].filter((id) => ids.includes(id));
    expectEqual("The turns of those messages in the history", kept, ids, history);
    const seen = this.ours(live).map(({ id }) => id);
    expectEqual("The ids of events while messages overlap", seen, [...new Set(seen)], live);
    // Only quick replies are waited for, and there may be many before it.
    if (((await watchConversation(s)).replyMs ?? s.timeoutMs) > s.timeoutMs / 20) return;
    const lastAt = live.events.findLastIndex(({ payload }) => turnIn(payload).role === "user");
    const endsLastReply = (event: SseEvent) => event.name === "result" && live.events.indexOf(event) > lastAt;
    await live.expect("The result of the last reply", endsLastReply);
  }

  private async cause(count: number): Promise<Matcher[]> {
    const { s } = this;
    const burst = distinctEvents(count);
    if (!s.inConversation) return emit(s, burst).then(() => burst.map(({ name }) => named(name)));
    const words = unique("said");
    const taken = await post(s, messageOfText(words), s.allowed("moment"));
    this.messages.push({ isOwn: isTurnWith(words), turnId: taken?.turnId });
    return taken ? [isTurnWith(words)] : [];
  }

  /** In turn from far back, which makes the replay long, and from the newest event. One has no cursor at all. */
  private join(turn: number): Promise<Joiner> {
    const cursor = turn === 3 ? undefined : (turn % 2 && this.live.events.findLast(({ id }) => id)) || this.start;
    const joining = follow(this.s, cursor ? resuming(cursor) : {}).then((stream) => ({ stream, cursor }));
    joining.catch(() => {});
    this.joiners.push(joining);
    return joining;
  }

  /** The events of this round that no sidecar may merge, up to and including `last`. */
  private ours({ events }: EventStream, last?: SseEvent): SseEvent[] {
    const after = (mark?: SseEvent) =>
      events.findIndex(({ id, data }) => mark && id === mark.id && data === mark.data) + 1;
    const matchers = this.caused.flat();
    return events
      .slice(after(this.start), after(last) || undefined)
      .filter((event) => (this.s.inConversation ? event.id : matchers.some((isOwn) => isOwn(event))));
  }
}
