import type { Frame } from "./stream.ts";

/** What a frame is to a client that has read up to the cursor. */
export type Arrival = "next" | "repeat" | "after-gap" | "other-log";

/** `undefined` for a frame whose id is no integer. */
export const idOf = ({ id = "" }: Frame) => (/^-?\d+$/.test(id) ? BigInt(id) : undefined);

/**
 * The last event read. UCL marks neither an evicted cursor nor a restart, and a step in the ids means nothing. So a
 * stream resumes one event early: only if that event comes again, unchanged, is it the same log with nothing missed.
 */
export class Cursor {
  #last: { id: bigint; frame: Frame } | undefined;
  /** How many events this connection has carried. */
  #carried = 0;
  /** How many connections in a row have ended after a single event. */
  #starved = 0;

  constructor(last?: Frame) {
    const id = last && idOf(last);
    if (last && id !== undefined) this.#last = { id, frame: last };
  }

  get isSet(): boolean {
    return this.#last !== undefined;
  }

  /** The `Last-Event-ID` of a new connection. */
  resume(): string | undefined {
    if (this.#carried > 0) this.#starved = this.#carried === 1 ? this.#starved + 1 : 0;
    this.#carried = 0;
    if (!this.#last) return undefined;
    return String(this.#overlaps ? this.#last.id - 1n : this.#last.id);
  }

  advance(frame: Frame): Arrival {
    const id = idOf(frame);
    if (id === undefined) return "next";
    const last = this.#last;
    const isFirst = ++this.#carried === 1;
    if (!last || id > last.id) {
      const follows = !last || !isFirst || (!this.#overlaps && id === last.id + 1n);
      this.#last = { id, frame };
      return follows ? "next" : "after-gap";
    }
    const isOverlap = id === last.id && frame.event === last.frame.event && sameJson(frame.data, last.frame.data);
    return isOverlap || !isFirst ? "repeat" : "other-log";
  }

  clear(): void {
    this.#last = undefined;
  }

  /**
   * Over a link that carries one event at a time, the overlap would be all that ever arrives. A sidecar that counts
   * from 0 may be unable to read -1, and then need not replay at all.
   */
  get #overlaps(): boolean {
    return this.#starved < 2 && this.#last?.id !== 0n;
  }
}

/** A sidecar may spread the same data over several lines one time and not the next. */
const sameJson = (a: string, b: string) => a.replace(/\s/g, "") === b.replace(/\s/g, "");
