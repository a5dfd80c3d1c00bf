import { EventEmitter, once } from "node:events";
import type { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { Exchange } from "../../../specs/report.ts";
import { type Traced, Violation } from "../../runner/outcomes.ts";
import { stopwatch, within } from "../../runner/waiting.ts";
import { CLOSED } from "./connections.ts";
import { fieldsOf, parseJson } from "./json.ts";
import { MAX_EVENT_CHARACTERS, MAX_STREAM_CHARACTERS, MAX_STREAM_EVENTS, MIB } from "./limits.ts";
import type { Reply } from "./reply.ts";
import { type SseFrame, SseParser } from "./sse-parser.ts";

export interface SseEvent extends SseFrame {
  /** The id, if it is an integer. Ids may be too large for a double. */
  number: bigint | undefined;
  /** The data, if it is JSON. */
  payload: unknown;
  /** What keeps the data from being JSON. */
  problem: string | undefined;
}

export interface StreamOptions {
  timeoutMs: number;
  onEvent?(event: SseEvent, stream: EventStream): void;
  /** Keeps no data, for a check that emits more than it could hold. */
  namesOnly?: boolean;
}

/** An open stream and all that it has carried. */
export class EventStream implements Traced {
  readonly events: SseEvent[] = [];
  comments = 0;
  characters = 0;
  ended = false;
  private closedByUs = false;
  private held = 0;
  private overflow: string | undefined;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly parser = new SseParser({ onFrame: (frame) => this.add(frame), onComment: () => this.comments++ });

  constructor(
    /** The status and the headers. */
    readonly head: Reply,
    body: Readable,
    readonly close: () => void,
    private readonly options: StreamOptions,
  ) {
    const decoder = new TextDecoder();
    const bytes = head.header("content-encoding") === "gzip" ? body.pipe(createGunzip()) : body;
    const end = (error?: unknown) => {
      this.closedByUs ||= error === CLOSED;
      this.ended = true;
      this.changes.emit("change");
    };
    body.on("error", end);
    bytes.on("data", (chunk: Buffer) => this.read(decoder.decode(chunk, { stream: true })));
    bytes.on("error", end).on("close", end);
  }

  get insideEvent(): boolean {
    return this.parser.insideEvent;
  }

  /** Waits until `find` gives something. It gives up, with `undefined`, after `ms` or at the stream's end. */
  async watch<T>(find: () => T | undefined | false, ms = this.options.timeoutMs): Promise<T | undefined> {
    const elapsed = stopwatch();
    for (;;) {
      if (this.overflow) throw new Violation(this.overflow, { shown: [this], cause: this.overflow });
      const found = find();
      if (found) return found;
      if (this.ended || elapsed() >= ms) return undefined;
      await within(ms - elapsed(), once(this.changes, "change"));
    }
  }

  /** The first event that matches, whether it has come already or is still to come. */
  async expect(what: string, matches: (event: SseEvent) => boolean, cause?: string): Promise<SseEvent> {
    const event = await this.watch(() => this.events.find(matches));
    if (event) return event;
    const why = this.ended ? "before the stream ended" : `within ${this.options.timeoutMs} ms`;
    throw new Violation(`${what} did not arrive ${why}.`, { shown: [this], ...(cause && { cause }) });
  }

  exchange(): Exchange {
    const last = this.events.slice(-5).map(({ id, name, data }) => {
      const fields = { id, event: name, data: data.length > 180 ? `${data.slice(0, 180)}…` : data };
      return Object.entries(fields).flatMap(([field, value]) => (value === undefined ? [] : `${field}: ${value}\n`));
    });
    const earlier = this.events.length > last.length ? [`(${this.events.length - last.length} earlier events)\n`] : [];
    const ending = this.ended && !this.closedByUs ? ["(the stream ended)"] : [];
    return this.head.exchange([...earlier, ...last.map((lines) => lines.join("")), ...ending].join("\n"));
  }

  private read(text: string): void {
    if (this.overflow) return;
    this.characters += text.length;
    this.parser.feed(text);
    if (this.parser.buffered > MAX_EVENT_CHARACTERS) {
      this.overflow = `An event on the stream had not ended after ${MAX_EVENT_CHARACTERS / MIB} MiB.`;
    } else if (this.events.length > MAX_STREAM_EVENTS || this.held > MAX_STREAM_CHARACTERS) {
      this.overflow = `The stream is flooded: it sent more than ${MAX_STREAM_EVENTS} events or ${MAX_STREAM_CHARACTERS / MIB} MiB during one check.`;
    }
    if (this.overflow) this.close();
    this.changes.emit("change");
  }

  private add(frame: SseFrame): void {
    // A slice of a string keeps the whole chunk alive, so what is kept of a large event is copied out.
    const { name, id, data } = this.options.namesOnly ? structuredClone({ ...frame, data: "null" }) : frame;
    const { value: payload, problem } = parseJson(data);
    const number = id !== undefined && /^-?\d{1,40}$/.test(id) ? BigInt(id) : undefined;
    const event = { name, id, data, number, payload, problem };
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
