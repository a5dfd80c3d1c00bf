import { eachInTurn } from "../../runner/outcomes.ts";
import { type EventStream, named, type SseEvent } from "../http/event-stream.ts";
import {
  distinctEvents,
  type Emitted,
  emit,
  expectDelivered,
  follow,
  type History,
  idOf,
  type Matcher,
  reached,
  resuming,
} from "../steps/events.ts";
import { expectEqual, expectThat } from "../steps/expect.ts";
import type { Sidecar } from "../steps/sidecar.ts";

const EMITTERS = 2;
const JOINS_PER_EMITTER = 8;
/** The last client to join must have events still to come. */
const TURNS = JOINS_PER_EMITTER + 3;
export const JOINS_PER_ROUND = EMITTERS * JOINS_PER_EMITTER;

interface Joiner {
  stream: EventStream;
  cursor: SseEvent | undefined;
  /** Settles once it has left, if it is one of those that leave while events still come. */
  leaving?: Promise<void>;
}

/** One round of clients that emit while others connect, resume and leave. */
export class EventRace {
  private readonly emitted: Emitted[][] = Array.from({ length: EMITTERS }, () => []);
  private readonly joiners: Promise<Joiner>[] = [];

  constructor(
    private readonly s: Sidecar,
    private readonly history: History,
  ) {}

  async play(): Promise<void> {
    await Promise.all(
      this.emitted.map(async (own) => {
        const bursts = Array.from({ length: TURNS }, (_, turn) => distinctEvents(1 + (turn % 3)));
        own.push(...bursts.flat());
        for (const [turn, burst] of bursts.entries()) {
          if (turn < JOINS_PER_EMITTER) this.join(turn, turn % 4 === 1 ? bursts[turn + 3]?.[0] : undefined);
          await emit(this.s, burst);
        }
      }),
    );
    await Promise.all(this.joiners);
  }

  /** The client that was there all along must have every event once, each emitter's in order, under rising ids. */
  judgeLive(): void {
    const { live } = this.history;
    for (const own of this.emitted) expectDelivered("a live stream, while several clients emit,", live, own);
    const ids = this.ours(live).map(idOf);
    const rising = ids.every((id, at) => at === 0 || id > (ids[at - 1] ?? id));
    expectThat(rising, "Events that were pushed at the same time came with ids that do not rise.", {
      shown: [live],
      cause: "events.ids-rise",
    });
  }

  /** Each client that joined must have what that one has, from its own place on. */
  async judgeSeams(isEnd: Matcher): Promise<void> {
    const all = this.ours(this.history.live);
    await eachInTurn(await Promise.all(this.joiners), async ({ stream, cursor, leaving }) => {
      await (leaving ?? reached(stream, isEnd));
      const received = this.ours(stream);
      const due = all
        .filter((event) => (cursor ? idOf(event) > idOf(cursor) : received[0] && idOf(event) >= idOf(received[0])))
        .slice(0, leaving && received.length);
      const what = `a stream that ${cursor ? `resumed from ${cursor.id}` : "opened"} while events were being pushed`;
      const ids = (events: SseEvent[]) => events.map(({ id }) => id).join(" ");
      const names = (events: SseEvent[]) => events.map(({ name }) => name);
      expectEqual(`The ids of the emitted events on ${what}`, ids(received), ids(due), stream);
      expectEqual(`The events under those ids on ${what}`, names(received), names(due), stream);
    });
  }

  /** In turn from far back, which makes the replay long, and from the newest event. One has no cursor at all. */
  private join(turn: number, leavesAt: Emitted | undefined): void {
    const { start, live } = this.history;
    const cursor = turn === 3 ? undefined : (turn % 2 && live.events.at(-1)) || start;
    const joining = follow(this.s, cursor ? resuming(cursor) : {}).then((stream): Joiner => {
      const leave = () => stream.close();
      return { stream, cursor, leaving: leavesAt && stream.arrival(named(leavesAt.name)).then(leave, leave) };
    });
    joining.catch(() => {});
    this.joiners.push(joining);
  }

  private ours(stream: EventStream): SseEvent[] {
    const names = new Set(this.emitted.flat().map(({ name }) => name));
    return stream.events.filter(({ name = "" }) => names.has(name));
  }
}
