import type { ServerResponse } from "node:http";
import { RETAINED_EVENTS } from "../../../specs/protocol/constants.ts";
import { show } from "../../runner/outcomes.ts";
import type { Timeline } from "../timeline.ts";
import { bytesOf, nameOf, type SseEvent } from "./forms.ts";
import { HANG_UP, RESET, type Reply } from "./replies.ts";

/** The ways in which a stream stops. */
export const BREAKS: Record<"end" | "reset" | "drop", Reply> = {
  end: { told: "ends the stream", send: (response) => response.end() },
  reset: RESET,
  drop: { ...HANG_UP, told: "closes the connection with the body unfinished" },
};
export type Break = keyof typeof BREAKS;

/** How new streams begin. */
export interface Opening {
  type?: string;
  /** The body ends with the connection, and has no chunks. */
  unchunked?: boolean;
  /** Bytes that come before the replay. */
  first?: Buffer;
}

const summary = (events: readonly SseEvent[]) =>
  events.length > 3
    ? `${events.length} events, ids ${events[0]?.id} to ${events.at(-1)?.id}`
    : events.map(nameOf).join(", ");

/** One log of events, and the streams that carry it. */
export class Feed {
  log: SseEvent[] = [];
  nextId = 1;
  /** What an id that is unreadable, evicted or from the future gets. The spec allows both. */
  replayForUnknownId: "all" | "none" = "all";
  opening: Opening = {};
  /** How many streams there have been. */
  opened = 0;
  readonly streams = new Set<ServerResponse>();
  /** Streams that get nothing for now, not even a heartbeat. */
  private readonly muted = new WeakSet<ServerResponse>();
  private evictedUpTo = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly timeline: Timeline,
    private readonly heartbeatMs: number,
  ) {}

  /** Gives events their ids and logs them, but sends nothing. */
  store(events: readonly SseEvent[]): SseEvent[] {
    const stored = events.map((event) => ({ ...event, id: this.nextId++ }));
    this.log = this.log.concat(stored);
    return stored;
  }

  /** Sends events as they are, in one write. */
  send(events: readonly SseEvent[]): void {
    this.timeline.note("sidecar", `${this.live.length > 0 ? "sends" : "has no stream for"} ${summary(events)}`);
    this.write(Buffer.concat(events.map(bytesOf)));
  }

  push(...events: SseEvent[]): SseEvent[] {
    const stored = this.store(events);
    this.send(stored);
    return stored;
  }

  write(bytes: Buffer): void {
    for (const stream of this.live) stream.write(bytes);
  }

  /** Sends the first bytes of something. The returned function sends the rest, on the same streams. */
  sendUpTo(bytes: Buffer, cut: number, what: string): () => void {
    const streams = this.live;
    this.timeline.note(
      "sidecar",
      `sends ${what}, up to ${show(bytes.subarray(Math.max(0, cut - 24), cut).toString())}`,
    );
    this.write(bytes.subarray(0, cut));
    this.mute();
    return () => {
      this.timeline.note("sidecar", "sends the rest");
      for (const stream of streams.filter((stream) => this.streams.has(stream))) {
        stream.write(bytes.subarray(cut));
        this.muted.delete(stream);
      }
    };
  }

  mute(): void {
    for (const stream of this.streams) this.muted.add(stream);
  }

  /** Keeps no more of the log than the spec demands. */
  evict(): void {
    this.evictedUpTo = this.log.at(-RETAINED_EVENTS - 1)?.id ?? this.evictedUpTo;
    this.log = this.log.slice(-RETAINED_EVENTS);
    this.timeline.note("sidecar", `retains only the ids after ${this.evictedUpTo}`);
  }

  break(how: Break): void {
    if (this.streams.size > 0) this.timeline.note("sidecar", BREAKS[how].told);
    for (const stream of this.streams) {
      // Node holds a write back until the next tick, and a reset would lose it.
      stream.socket?.uncork();
      BREAKS[how].send(stream, this.timeline.time);
    }
    this.streams.clear();
  }

  clear(): void {
    this.log = [];
    this.nextId = 1;
    this.evictedUpTo = Number.NEGATIVE_INFINITY;
  }

  replyTo(lastEventId: string | undefined): Reply {
    return { told: "opens the stream", send: (response) => this.open(response, lastEventId) };
  }

  private get live(): ServerResponse[] {
    return [...this.streams].filter((stream) => !this.muted.has(stream));
  }

  private open(response: ServerResponse, lastEventId: string | undefined): void {
    if (response.destroyed) return;
    const { type = "text/event-stream", unchunked, first } = this.opening;
    if (unchunked) response.removeHeader("transfer-encoding");
    response.writeHead(200, { "content-type": type, ...(unchunked && { connection: "close" }) }).flushHeaders();
    if (first) response.write(first);
    this.streams.add(response);
    this.opened++;
    const beat = () => this.live.includes(response) && response.write(": ping\n\n");
    const stopBeating = this.timeline.time.every(this.heartbeatMs, beat);
    response.on("close", () => {
      stopBeating();
      if (this.streams.delete(response)) this.timeline.note("client", "closes a stream");
    });
    const replay = this.after(lastEventId);
    if (replay.length === 0) return;
    this.timeline.note("sidecar", `replays ${summary(replay)}`);
    response.write(Buffer.concat(replay.map(bytesOf)));
  }

  private after(lastEventId: string | undefined): SseEvent[] {
    if (!lastEventId) return this.log;
    const cursor = /^-?\d+$/.test(lastEventId) ? Number(lastEventId) : Number.NaN;
    const isKnown = cursor >= this.evictedUpTo && cursor < this.nextId;
    if (isKnown) return this.log.filter(({ id = 0 }) => id > cursor);
    return this.replayForUnknownId === "all" ? this.log : [];
  }
}
