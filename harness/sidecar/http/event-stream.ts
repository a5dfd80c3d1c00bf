import type { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { Exchange } from "../../../specs/report.ts";
import { type Evidence, type NotRun, type Traced, Violation } from "../../runner/outcomes.ts";
import type { Time } from "../../runner/time.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Reply } from "./exchange.ts";
import { beyondLimit, ENDLESS_BYTES, MAX_STREAM, MIB, parseJson } from "./limits.ts";
import { type SseFrame, SseParser } from "./sse-parser.ts";

export interface SseEvent extends SseFrame {
  /** The id, if it is an integer. Ids may be too large for a double. */
  number: bigint | undefined;
  /** The data, if it is JSON and was kept. */
  payload: unknown;
  /** What keeps the data from being JSON. */
  problem: string | undefined;
  /** By the run's clock. */
  arrivedAt: number;
}

/** One connection of a stream. */
export interface Source {
  head: Reply;
  body: Readable;
  close(): void;
}

export interface StreamOptions {
  time: Time;
  timeoutMs: number;
  onEvent?(event: SseEvent, stream: EventStream): void;
  /** Keeps no large data, for a check that emits more than it could hold. */
  light?: boolean;
  /** Connects again, as a client does when the sidecar has dropped it for falling behind. */
  resume?(id: string): Promise<Source | undefined>;
}

const LIGHT_CHARACTERS = 500;

/** An open stream and all that it has carried. */
export class EventStream implements Traced {
  /** The status and the headers. */
  readonly head: Reply;
  readonly events: SseEvent[] = [];
  readonly openedAt: number;
  /** When each of the newest comments arrived. */
  readonly commentTimes: number[] = [];
  comments = 0;
  characters = 0;
  ended = false;
  /** Whether its replay is known to be over. */
  isLive = false;
  /** By the suite, while the sidecar kept it open. */
  isClosed = false;
  private held = 0;
  private readAt = 0;
  private overflow: Violation | NotRun | undefined;
  private parser = this.newParser();
  private wakers: (() => void)[] = [];

  constructor(
    private source: Source,
    private readonly options: StreamOptions,
  ) {
    this.head = source.head;
    this.openedAt = options.time.now();
    this.listen();
  }

  get insideEvent(): boolean {
    return this.parser.insideEvent;
  }

  close(): void {
    this.isClosed ||= !this.ended;
    this.source.close();
  }

  /** Stops reading, so that the sidecar's writes back up. */
  pause(): void {
    this.source.body.pause();
  }

  readOn(): void {
    this.source.body.resume();
  }

  /** Waits until `find` gives something. It gives up, with `undefined`, after `ms` or at the stream's end. */
  async watch<T>(find: () => T | undefined | false, ms = this.options.timeoutMs): Promise<T | undefined> {
    const elapsed = this.options.time.stopwatch();
    for (;;) {
      if (this.overflow) throw this.overflow;
      const found = find();
      if (found) return found;
      if (this.ended || elapsed() >= ms) return undefined;
      await this.options.time.within(ms - elapsed(), new Promise<void>((wake) => this.wakers.push(wake)));
    }
  }

  /** The first event that matches, whether it has come already or comes within `ms`. */
  arrival(matches: (event: SseEvent) => boolean, ms?: number): Promise<SseEvent | undefined> {
    let next = 0;
    return this.watch(() => {
      for (let event = this.events[next]; event; event = this.events[++next]) if (matches(event)) return event;
    }, ms);
  }

  async expect(what: string, matches: (event: SseEvent) => boolean, evidence?: Evidence): Promise<SseEvent> {
    const event = await this.arrival(matches);
    if (event) return event;
    const { timeoutMs } = this.options;
    const why = this.ended ? "before the stream ended" : `within ${timeoutMs} ms`;
    throw new Violation(`${what} did not arrive ${why}.`, { shown: [this], allowedMs: timeoutMs, ...evidence });
  }

  exchange(): Exchange {
    const last = this.events.slice(-5).map(({ id, name, data }) => {
      const fields = { id, event: name, data: data.length > 180 ? `${data.slice(0, 180)}…` : data };
      return Object.entries(fields).flatMap(([field, value]) => (value === undefined ? [] : `${field}: ${value}\n`));
    });
    const earlier = this.events.length > last.length ? [`(${this.events.length - last.length} earlier events)\n`] : [];
    const ending = this.ended && !this.isClosed ? ["(the stream ended)"] : [];
    return this.head.exchange([...earlier, ...last.map((lines) => lines.join("")), ...ending].join("\n"));
  }

  private newParser(): SseParser {
    const onComment = () => {
      this.comments++;
      if (this.commentTimes.push(this.readAt) > 8) this.commentTimes.shift();
    };
    return new SseParser((frame) => this.add(frame), onComment, MAX_STREAM.charactersPerEvent);
  }

  private listen(): void {
    const { head, body } = this.source;
    const decoder = new TextDecoder();
    const bytes = head.header("content-encoding") === "gzip" ? body.pipe(createGunzip()) : body;
    const eventsBefore = this.events.length;
    bytes.on("data", (chunk: Buffer) => this.read(decoder.decode(chunk, { stream: true })));
    const ending = new Promise((resolve) => {
      body.on("error", resolve);
      bytes.on("error", resolve).on("close", resolve);
    });
    ending.then(() => this.goOn(this.events.length > eventsBefore));
  }

  private async goOn(progressed: boolean): Promise<void> {
    const { id, name } = this.events.findLast((event) => event.id ?? event.name === "server-close") ?? {};
    const mayResume = progressed && !this.isClosed && name !== "server-close";
    const next = mayResume && id ? await this.options.resume?.(id) : undefined;
    if (next && !this.isClosed) {
      this.source = next;
      this.parser = this.newParser();
      return this.listen();
    }
    next?.close();
    this.ended = true;
    this.wake();
  }

  private wake(): void {
    for (const wake of this.wakers.splice(0)) wake();
  }

  private read(text: string): void {
    if (this.overflow) return;
    this.readAt = this.options.time.now();
    this.characters += text.length;
    this.parser.feed(text);
    if (this.parser.eventSize > ENDLESS_BYTES) {
      const message = `An event on the stream had not ended after ${ENDLESS_BYTES / MIB} MiB.`;
      this.overflow = new Violation(message, { shown: [this], cause: message });
    } else if (this.events.length > MAX_STREAM.events || this.held > MAX_STREAM.characters) {
      const limit = `more than ${MAX_STREAM.events} events or ${MAX_STREAM.characters / MIB} MiB`;
      this.overflow = beyondLimit(`The stream of ${this.head.request.route} carried ${limit} during one check`);
    }
    if (this.overflow) this.close();
    this.wake();
  }

  private add(frame: SseFrame): void {
    const kept = !this.options.light || frame.data.length < LIGHT_CHARACTERS;
    // A slice of a string keeps the whole chunk alive, so what a light stream keeps is copied out.
    const { name, id, data } = this.options.light
      ? structuredClone({ ...frame, data: kept ? frame.data : "…" })
      : frame;
    const { value: payload, problem, excess } = kept && !frame.cut ? parseJson(data) : {};
    if (kept && (frame.cut || excess)) {
      this.overflow ??= beyondLimit(`An event ${excess ?? `is over ${MAX_STREAM.charactersPerEvent / MIB} MiB`}`);
    }
    const number = id !== undefined && /^-?\d{1,40}$/.test(id) ? BigInt(id) : undefined;
    const event = { name, id, data, number, payload, problem, arrivedAt: this.readAt };
    this.held += data.length + (name?.length ?? 0) + (id?.length ?? 0);
    this.options.onEvent?.(event, this);
    this.events.push(event);
  }
}

/** Matches events by name, and by the given fields of their payload. */
export function named(name: string, fields: Record<string, unknown> = {}): (event: SseEvent) => boolean {
  const wanted = Object.entries(fields);
  return (event) => event.name === name && wanted.every(([key, value]) => fieldsOf(event.payload)[key] === value);
}
