import { clip } from "../runner/outcomes.ts";
import type { Time } from "../runner/time.ts";

const KEPT_LINES = 30;
const LINE_LENGTH = 140;

/** Who acted: the suite as the sidecar, the client on the wire, the suite towards the driver, or the application. */
export type Actor = "sidecar" | "client" | "suite" | "app";

/** The latest happenings of a story. Whatever waits for one of them wakes with each. */
export class Timeline {
  readonly elapsedMs: () => number;
  private readonly lines: { atMs: number; text: string; series: string; times: number }[] = [];
  private dropped = 0;
  private next: Promise<void> | undefined;
  private wake = () => {};

  constructor(readonly time: Time) {
    this.elapsedMs = time.stopwatch();
  }

  /** Lines in a row that are equal, or are of one `series`, are shown as the last of them. */
  note(actor: Actor, what: string, series = what): void {
    const last = this.lines.at(-1);
    const times = last?.series === series ? (this.lines.pop()?.times ?? 0) + 1 : 1;
    this.lines.push({ atMs: this.elapsedMs(), text: `${actor.padEnd(7)}  ${clip(what, LINE_LENGTH)}`, series, times });
    if (this.lines.length > KEPT_LINES) this.dropped += this.lines.shift()?.times ?? 0;
    this.next = undefined;
    this.wake();
  }

  /** Resolves at the next happening, or after `ms`. */
  async happening(ms: number): Promise<void> {
    this.next ??= new Promise((resolve) => {
      this.wake = resolve;
    });
    await this.time.within(ms, this.next);
  }

  toString(): string {
    const lines = this.lines.map(
      ({ atMs, text, times }) =>
        `${(atMs / 1000).toFixed(2).padStart(6)} s  ${text}${times > 1 ? ` (the last of ${times} such lines)` : ""}`,
    );
    return [...(this.dropped > 0 ? [`(${this.dropped} earlier lines are left out)`] : []), ...lines].join("\n");
  }
}
