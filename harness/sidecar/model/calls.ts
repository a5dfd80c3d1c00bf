import { fieldsOf } from "../../text/fields.ts";
import { named, type SseEvent } from "../http/event-stream.ts";
import { type Call, call, cancelEnded, conflicting, echoed } from "../steps/calls.ts";
import type { History } from "../steps/events.ts";
import { expectEqual, expectError } from "../steps/expect.ts";
import { running } from "../steps/in-flight.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { CALL_IDS, type CallId } from "./sequences.ts";

const ARGS = { echo: { text: "model" }, fail: { message: "model" }, denied: {}, wait: { ms: 1 } };

/** The model of calls: which ids are in flight, and how each call that ran has ended. */
export class CallModel {
  private readonly prefix = unique("call");
  private readonly inFlight = new Map<CallId, Call>();
  private readonly endings: Record<CallId, string[]> = { x: [], y: [] };

  constructor(private readonly s: Sidecar) {}

  async invoke(tool: keyof typeof ARGS, id: CallId): Promise<void> {
    const { s } = this;
    const fields = { invokeId: this.prefix + id };
    if (this.inFlight.has(id)) {
      // Whether a denial or a conflict comes first is left open.
      const reply = await conflicting(s, tool, ARGS[tool], fields.invokeId);
      return expectError(reply, "invoke_conflict", ...(tool === "denied" ? (["permission_denied"] as const) : []));
    }
    if (tool === "wait") {
      this.inFlight.set(id, (await running(s, { ms: 12 * s.timeoutMs }, fields)).call);
      return;
    }
    const reply = await call(s, tool, ARGS[tool], fields);
    if (tool === "denied") return expectError(reply, "permission_denied");
    if (tool === "fail") expectError(reply, "tool_error");
    else expectEqual("The echo", echoed(reply), ARGS.echo.text);
    this.endings[id].push(tool === "fail" ? "error" : "result");
  }

  async cancel(id: CallId): Promise<void> {
    const { s } = this;
    const waiting = this.inFlight.get(id);
    if (!waiting) return expectError(await cancelEnded(s, this.prefix + id), "not_found");
    await waiting.cancelled();
    this.inFlight.delete(id);
    this.endings[id].push("cancel");
  }

  /** Ends what is in flight, then compares the `tool.invoked` events with the calls that ran. */
  async verify(history: History): Promise<void> {
    for (const id of [...this.inFlight.keys()]) await this.cancel(id);
    const announced = (events: SseEvent[], id: CallId) =>
      events
        .filter(named("tool.invoked", { invokeId: this.prefix + id }))
        .map(({ payload }) => (fieldsOf(payload).cancelled ? "cancel" : fieldsOf(payload).ok ? "result" : "error"));
    const events = await history.read((soFar) =>
      CALL_IDS.every((id) => announced(soFar, id).length >= this.endings[id].length),
    );
    for (const id of CALL_IDS) {
      const what = `The endings that tool.invoked announced for ${id}`;
      expectEqual(what, announced(events, id).sort(), this.endings[id].sort(), history.live);
    }
  }
}
