import { fieldsOf } from "../../text/fields.ts";
import { named, type SseEvent } from "../http/event-stream.ts";
import { Reply } from "../http/exchange.ts";
import { cancel, echoed } from "../steps/calls.ts";
import { expectEqual, expectError, expectFields, expectThat } from "../steps/expect.ts";
import { Call } from "../steps/in-flight.ts";
import type { History } from "../steps/replay.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";

const CALLERS = 2;
const TURNS = 4;

/** One round of clients that call, cancel a call just as it ends, and claim one id at once. */
export class CallRace {
  private readonly replies = new Map<string, Reply>();

  constructor(
    private readonly s: Sidecar,
    private readonly history: History,
  ) {}

  async play(): Promise<void> {
    const caller = async (_: unknown, index: number) => {
      for (let turn = 0; turn < TURNS; turn++)
        await (turn % 2 ? this.cancelAtTheEnd(turn + index) : this.echo(turn + index));
    };
    await Promise.all([...Array.from({ length: CALLERS }, caller), this.claimOneId()]);
  }

  /** A call that was answered 200 has one `tool.invoked`. One that was cancelled has one if it had begun. */
  async judge(): Promise<void> {
    const announced = (events: SseEvent[], invokeId: string) =>
      events.filter(named("tool.invoked", { invokeId })).map(({ payload }) => {
        const { ok, cancelled, toolCallId } = fieldsOf(payload);
        return { ok, cancelled, ...(ok === true && { toolCallId }) };
      });
    const events = await this.history.read((soFar) =>
      [...this.replies].every(([id, { succeeded }]) => !succeeded || announced(soFar, id).length > 0),
    );
    for (const [id, reply] of this.replies) {
      const actual = announced(events, id);
      const expected = reply.succeeded
        ? [{ ok: true, cancelled: false, toolCallId: expectFields(reply).toolCallId }]
        : actual.slice(0, 1).map(() => ({ ok: false, cancelled: true }));
      expectEqual(`The tool.invoked events of a call that was answered ${reply.summary}`, actual, expected, reply);
    }
  }

  /** Texts of different sizes show a buffer that two calls share. */
  private async echo(size: number): Promise<void> {
    const text = unique("echo").repeat(1 + 150 * size);
    const call = new Call(this.s, "echo", { text });
    const reply = await call.finished();
    expectEqual("The echo of one of several calls", echoed(reply), text, reply);
    expectEqual("The invokeId in one of several results", expectFields(reply).invokeId, call.id, reply);
    this.replies.set(call.id, reply);
  }

  private async cancelAtTheEnd(ms: number): Promise<void> {
    const call = new Call(this.s, "wait", { ms });
    await this.s.pause(ms);
    for (const cancelling of await Promise.all([1, 2].map(() => cancel(this.s, call.id))))
      if (!cancelling.succeeded) expectError(cancelling, "not_found");
    const reply = await call.finished();
    if (!reply.succeeded) expectError(reply, "cancelled");
    this.replies.set(call.id, reply);
  }

  private async claimOneId(): Promise<void> {
    const { s } = this;
    const fields = { invokeId: unique("call"), waitsForRoom: false };
    const rivals = [1, 2, 3].map(() => new Call(s, "wait", { ms: 3 * s.timeoutMs }, fields));
    const unanswered = () => rivals.filter(({ outcome }) => !outcome).length;
    const left = await s.poll(unanswered, (count) => count <= 1);
    const message = `Of 3 calls that came at once with one invokeId, ${left} were let in.`;
    const lackedRoom = rivals.some(({ outcome }) => outcome instanceof Reply && outcome.status === 429);
    expectThat(left === 1 || (left === 0 && lackedRoom), message, {
      shown: [],
      allowedMs: s.timeoutMs,
      reliesOn: ["invoke.id-conflict"],
    });
    for (const { outcome } of rivals)
      if (outcome instanceof Reply) expectError(outcome, "invoke_conflict", "rate_limited");
    await Promise.all(rivals.map((rival) => rival.release()));
  }
}
