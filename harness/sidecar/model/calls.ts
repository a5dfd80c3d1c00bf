import type { Cell } from "../../../specs/tables/calls.ts";
import { fieldsOf } from "../../text/fields.ts";
import { named, type SseEvent } from "../http/event-stream.ts";
import { cancelEnded, hasFixtures } from "../steps/calls.ts";
import { begin, dueEvents, end, type Played } from "../steps/cells.ts";
import type { History } from "../steps/events.ts";
import { expectEqual, expectError } from "../steps/expect.ts";
import { Call } from "../steps/in-flight.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { CALL_IDS, type CallId } from "./sequences.ts";

/** The model of calls: which ids are in flight, and which `tool.invoked` events each id is due. */
export class CallModel {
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
    const announced = (events: SseEvent[], id: CallId) =>
      events.filter(named("tool.invoked", { invokeId: this.prefix + id })).map(({ payload }) => ending(payload));
    const events = await history.read((soFar) =>
      CALL_IDS.every((id) => announced(soFar, id).length >= this.due[id].length),
    );
    for (const id of CALL_IDS) {
      const what = `The endings that tool.invoked announced for ${id}`;
      expectEqual(what, announced(events, id).sort(), this.due[id].map(ending).sort(), history.live);
    }
  }
}
