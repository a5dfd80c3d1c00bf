// A model of a sidecar, and the steps that are played on both.

import type { Cell } from "../../../specs/tables/calls.ts";
import { Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { EventStream, SseEvent } from "../http/event-stream.ts";
import { cancelEnded, hasFixtures } from "./calls.ts";
import { begin, dueEvents, end, type Played } from "./cells.ts";
import { emit } from "./emit.ts";
import { caughtUp, idOf, resuming, subscribe } from "./events.ts";
import { expectEqual, expectError } from "./expect.ts";
import { Call } from "./in-flight.ts";
import { beginHistory, type History, invokedIn } from "./replay.ts";
import { type Sidecar, unique } from "./sidecar.ts";

export const CALL_IDS = ["x", "y"] as const;
export const CLIENTS = ["A", "B"] as const;
type CallId = (typeof CALL_IDS)[number];
type ClientName = (typeof CLIENTS)[number];

/** Every step makes sense in every state, so that any part of a sequence is a sequence and shrinking is free. */
export type Step =
  | { do: "begin"; cell: Cell; id: CallId }
  | { do: "end"; id: CallId }
  | { do: "emit"; name: "a" | "b"; count: number }
  | { do: "subscribe" | "drop" | "resume"; client: ClientName };

/** The model of calls: which ids are in flight, and which `tool.invoked` events each id is due. */
class CallModel {
  private readonly prefix = unique("call");
  private readonly inFlight = new Map<CallId, Played>();
  private readonly due: Record<CallId, object[]> = { x: [], y: [] };

  constructor(private readonly s: Sidecar) {}

  /** A call whose ending takes an act stays in flight until its id is ended. */
  async begin(cell: Cell, id: CallId): Promise<void> {
    const { s } = this;
    const invokeId = this.prefix + id;
    if (!hasFixtures(s, cell.tool)) return;
    if (this.inFlight.has(id)) {
      const rival = new Call(s, "echo", { text: "rival" }, { invokeId, idFreeInMs: 0 });
      return expectError(await rival.finished(), "invoke_conflict");
    }
    this.inFlight.set(id, { cell, call: await begin(s, cell, invokeId, cell.takes ? s.timeoutMs : 0) });
    if (!cell.ending.act) await this.end(id);
  }

  async end(id: CallId): Promise<void> {
    const played = this.inFlight.get(id);
    if (!played) return expectError(await cancelEnded(this.s, this.prefix + id), "not_found");
    this.inFlight.delete(id);
    this.due[id].push(...dueEvents({ ...played, reply: await end(this.s, played.cell, played.call) }));
  }

  /** Ends what is in flight, then compares the `tool.invoked` events with the calls that ran. */
  async verify(history: History): Promise<void> {
    for (const id of [...this.inFlight.keys()]) await this.end(id);
    const ending = (call: unknown) => ["name", "ok", "cancelled"].map((key) => fieldsOf(call)[key]).join();
    const events = await history.readAfter(...CALL_IDS.flatMap((id) => this.due[id].map(() => this.prefix + id)));
    for (const id of CALL_IDS) {
      const announced = invokedIn(events, this.prefix + id).map(({ payload }) => ending(payload));
      const what = `The endings that tool.invoked announced for ${id}`;
      expectEqual(what, announced.sort(), this.due[id].map(ending).sort(), history.live);
    }
  }
}

/** A client's stream while it is connected, the last event that it saw, and how long the log was then. */
interface Client {
  stream: EventStream | undefined;
  cursor: SseEvent;
  position: number;
}

/** The model of events: one log, and each client's place in it. An event is its name and its place, such as `a3`. */
class ClientModel {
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
    const events = burst.map((payload) => ({ name: `${this.prefix}.${name}`, payload }));
    await emit(this.s, events);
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

/** Plays the steps on the sidecar and on the model, throws where they differ, and leaves nothing open. */
export async function playSequence(check: Sidecar, steps: Step[]): Promise<void> {
  const s = check.with({});
  try {
    const history = await beginHistory(s);
    const calls = new CallModel(s);
    const clients = new ClientModel(s, history.start);
    for (const step of steps) {
      if (step.do === "begin") await calls.begin(step.cell, step.id);
      else if (step.do === "end") await calls.end(step.id);
      else if (step.do === "emit") await clients.emit(step.name, step.count);
      else await clients[step.do](step.client);
    }
    await clients.verify();
    await calls.verify(history);
  } catch (error) {
    throw error instanceof Violation ? s.shownWith(error) : error;
  } finally {
    await s.finish();
  }
}
