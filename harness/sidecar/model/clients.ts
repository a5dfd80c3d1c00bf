import type { EventStream, SseEvent } from "../http/event-stream.ts";
import { caughtUp, emit, idOf, resuming, subscribe } from "../steps/events.ts";
import { expectEqual } from "../steps/expect.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { CLIENTS, type ClientName } from "./sequences.ts";

/** A client's stream while it is connected, the last event that it saw, and how long the log was then. */
interface Client {
  stream: EventStream | undefined;
  cursor: SseEvent;
  position: number;
}

/** The model of events: one log, and each client's place in it. An event is its name and its place, such as `a3`. */
export class ClientModel {
  private readonly prefix = unique("conformance");
  private readonly log: string[] = [];
  private readonly clients: Record<ClientName, Client>;

  /** Both clients begin as having been dropped at `start`. */
  constructor(
    private readonly s: Sidecar,
    start: SseEvent,
  ) {
    const away = () => ({ stream: undefined, cursor: start, position: 0 });
    this.clients = { A: away(), B: away() };
  }

  async emit(name: string, count: number): Promise<void> {
    const burst = Array.from({ length: count }, (_, at) => `${name}${this.log.length + at}`);
    this.log.push(...burst);
    await emit(
      this.s,
      burst.map((payload) => ({ name: `${this.prefix}.${name}`, payload })),
    );
  }

  async subscribe(name: ClientName): Promise<void> {
    await this.drop(name);
    const { live, start } = await subscribe(this.s, {});
    this.clients[name] = { stream: live, cursor: start, position: this.log.length };
  }

  /** Live, events may be merged: what came must be in order and once each, with the last of each name among it. */
  async drop(name: ClientName): Promise<void> {
    const { stream, cursor, position } = this.clients[name];
    if (!stream) return;
    const end = await caughtUp(this.s, stream);
    stream.close();
    const received = this.ours(stream.events.slice(stream.events.indexOf(cursor)));
    const due = this.log.slice(position);
    const isLastOfName = (event: string) => event === due.findLast((other) => other[0] === event[0]);
    const expected = due.filter((event) => received.includes(event) || isLastOfName(event));
    expectEqual(`What client ${name} received live`, received, expected, stream);
    this.clients[name] = { stream: undefined, cursor: end, position: this.log.length };
  }

  /** A replay is exact. */
  async resume(name: ClientName): Promise<void> {
    await this.drop(name);
    const { cursor, position } = this.clients[name];
    this.s.trail.replayedFrom = idOf(cursor);
    const { live, start } = await subscribe(this.s, resuming(cursor));
    expectEqual(`What was replayed to client ${name}`, this.ours(live.events), this.log.slice(position), live);
    this.clients[name] = { stream: live, cursor: start, position: this.log.length };
  }

  async verify(): Promise<void> {
    for (const name of CLIENTS) await this.drop(name);
  }

  private ours(events: SseEvent[]): unknown[] {
    return events.filter(({ name }) => name?.startsWith(this.prefix)).map(({ payload }) => payload);
  }
}
