import { isDeepStrictEqual } from "node:util";
import { type Evidence, show, Violation } from "../../runner/outcomes.ts";
import { nameOf, type SseEvent } from "../sidecar/forms.ts";
import { differenceOf } from "./difference.ts";

export interface Handed {
  name: unknown;
  data: unknown;
}

/** Holds the events that the application is handed against those that it is owed. */
export class Ledger {
  /** The first way in which the two have differed. */
  violation: Violation | undefined;
  private owed: SseEvent[] = [];
  private optional: SseEvent[] = [];
  private readonly handed: SseEvent[] = [];

  get next(): SseEvent | undefined {
    return this.owed[0];
  }

  owe(events: readonly SseEvent[]): void {
    this.owed = this.owed.concat(events);
  }

  /** These may be handed over once, or be missed. */
  allow(events: readonly SseEvent[]): void {
    this.optional = this.optional.concat(events);
  }

  /** Gives the event that was handed over, if it was due. */
  receive(handed: Handed): SseEvent | undefined {
    if (handed.name === "server-close") return;
    // Many JSON libraries leave a null out.
    const matches = ({ name, data }: SseEvent) => name === handed.name && isDeepStrictEqual(data, handed.data ?? null);
    const event = this.next && matches(this.next) ? this.owed.shift() : this.optional.find(matches);
    this.optional = this.optional.filter((other) => other !== event);
    if (event) this.handed.push(event);
    else this.violation ??= new Violation(...this.explain(handed, matches));
    return event;
  }

  private explain(handed: Handed, matches: (event: SseEvent) => boolean): [string, Evidence?] {
    const [earlier, later, due] = [this.handed.find(matches), this.owed.find(matches), this.next];
    if (later && due) return [`The application was handed ${nameOf(later)} while ${nameOf(due)} was still missing.`];
    if (earlier) return [`The application was handed ${nameOf(earlier)} a second time.`];
    if (due && due.name === handed.name) {
      const { path, ...values } = differenceOf(due.data, handed.data, "data");
      return [`The application was handed ${nameOf(due)} with its ${path} changed.`, values];
    }
    if (due && isDeepStrictEqual(due.data, handed.data)) {
      return [
        `The application was handed ${nameOf(due)} under another name.`,
        { expected: show(due.name), actual: show(handed.name) },
      ];
    }
    const told = ({ name, data }: Handed) => `${show(name)} with ${show(data)}`;
    return [
      "The application was handed an event that was never sent whole.",
      { expected: due ? told(due) : "no event", actual: told(handed) },
    ];
  }
}
