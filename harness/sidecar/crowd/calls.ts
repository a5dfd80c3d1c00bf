// One round of clients that call, cancel a call just as it ends, and claim one id at once.

import { fieldsOf } from "../../text/fields.ts";
import { Reply } from "../http/exchange.ts";
import { cancel, echoed } from "../steps/calls.ts";
import { expectEqual, expectError, expectFields, expectThat } from "../steps/expect.ts";
import { Call } from "../steps/in-flight.ts";
import { type History, invokedIn } from "../steps/replay.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";

const CALLERS = 2;
const TURNS = 4;

type Answered = { id: string; reply: Reply };

export async function raceCalls(s: Sidecar): Promise<Answered[]> {
  const answered: Answered[] = [];
  const caller = async (_: unknown, index: number) => {
    for (let turn = 0; turn < TURNS; turn++) answered.push(await (turn % 2 ? cancelAtTheEnd : echo)(s, turn + index));
  };
  await Promise.all([...Array.from({ length: CALLERS }, caller), claimOneId(s)]);
  return answered;
}

/** A call that was answered 200 has one `tool.invoked`. One that was cancelled has one if it had begun. */
export async function judgeCalls(history: History, answered: Answered[]): Promise<void> {
  const events = await history.readAfter(...answered.flatMap(({ id, reply }) => (reply.succeeded ? id : [])));
  for (const { id, reply } of answered) {
    const actual = invokedIn(events, id).map(({ payload }) => {
      const { ok, cancelled, toolCallId } = fieldsOf(payload);
      return { ok, cancelled, ...(ok === true && { toolCallId }) };
    });
    const expected = reply.succeeded
      ? [{ ok: true, cancelled: false, toolCallId: expectFields(reply).toolCallId }]
      : actual.slice(0, 1).map(() => ({ ok: false, cancelled: true }));
    expectEqual(`The tool.invoked events of a call that was answered ${reply.summary}`, actual, expected, reply);
  }
}

/** Texts of different sizes show a buffer that two calls share. */
async function echo(s: Sidecar, size: number): Promise<Answered> {
  const text = unique("echo").repeat(1 + 150 * size);
  const call = new Call(s, "echo", { text });
  const reply = await call.finished();
  expectEqual("The echo of one of several calls", echoed(reply), text, reply);
  expectEqual("The invokeId in one of several results", expectFields(reply).invokeId, call.id, reply);
  return { id: call.id, reply };
}

async function cancelAtTheEnd(s: Sidecar, ms: number): Promise<Answered> {
  const call = new Call(s, "wait", { ms });
  await s.pause(ms);
  for (const cancelling of await Promise.all([1, 2].map(() => cancel(s, call.id))))
    if (!cancelling.succeeded) expectError(cancelling, "not_found");
  const reply = await call.finished();
  if (!reply.succeeded) expectError(reply, "cancelled");
  return { id: call.id, reply };
}

async function claimOneId(s: Sidecar): Promise<void> {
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
