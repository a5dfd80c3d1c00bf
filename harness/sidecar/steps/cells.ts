// One cell of the table of calls: how it is brought about, and what must hold of it afterwards.

import { type ErrorCode, FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import { type Cell, ENDINGS, type Ending } from "../../../specs/tables/calls.ts";
import { HeldUp, NoReply, NotRun, orError } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { named, type SseEvent } from "../http/event-stream.ts";
import type { Reply } from "../http/exchange.ts";
import { cancel, cancelEnded } from "./calls.ts";
import { expectCancelEnds } from "./capacity.ts";
import { expectEqual, expectError, expectFields, expectOk, expectThat, relyingOn } from "./expect.ts";
import type { Judge } from "./findings.ts";
import { Call, held, reaching, running } from "./in-flight.ts";
import { CALL_NOTHING, HEALTH } from "./rows.ts";
import { type Sidecar, unique } from "./sidecar.ts";

/** A cell that has been played. */
export interface Played {
  cell: Cell;
  call: Call;
  /** Absent if its client hung up. */
  reply?: Reply;
  /** Whether another call has had its id since. */
  hasHeir?: boolean;
}

const isInFlight = ({ phase }: Cell) => phase === "in authorization" || phase === "executing";
const timesOut = (cell: Cell) => cell.row === "time-out" && isInFlight(cell);

export function describeCell({ tool, args, row, phase, resets }: Cell): string {
  return `${FIXTURE_TOOLS[tool]}${args?.ignoreAbort ? " that ignores the abort" : ""} (${phase}, ${resets ? "reset" : row})`;
}

/** The requirement that answers for the reply. */
const ownerOf = ({ answer, ending }: Cell) => answer?.[0] ?? ending.others;
const heirOf = ({ heir }: Cell) => heir ?? "invoke.id-outlives-tool";

/** The codes that it may be answered. With none, it succeeds or its client has gone. */
function codesOf(cell: Cell): ErrorCode[] {
  const [, ...own] = cell.answer ?? [];
  return own.length === 0 && isInFlight(cell) && cell.ending.code ? [cell.ending.code] : own;
}

/** The requirement for its `tool.invoked`, and the fields of that if it has one. */
export function announcementOf(cell: Cell): [id: string, fields?: object] {
  const hasCode = ({ code, invoked }: Ending) => invoked && code === codesOf(cell)[0];
  const endedAs = cell.phase === "ended" ? Object.values(ENDINGS).find(hasCode) : cell.ending;
  const hasRun = cell.phase === "executing" || cell.phase === "ended";
  return (hasRun && endedAs?.invoked) || ["events.invoked-only-if-run"];
}

/** Every requirement that the cell judges. */
export function idsOf(cell: Cell): string[] {
  const ofId = cell.rival ? [] : ["invoke.id-reusable", "cancel.finished-call"];
  const ids = [ownerOf(cell), cell.atOnce, cell.counts?.[0], heirOf(cell), announcementOf(cell)[0], "http.one-reply"];
  return [...ids, ...ofId].filter((id) => id !== undefined);
}

const LACKING = {
  "a token": { credential: "none", note: "with no token" },
  "a known name": { path: CALL_NOTHING.path },
} as const;

/** Starts the cell's call and, if its ending takes an act, waits until it is in its phase. */
export async function begin(s: Sidecar, cell: Cell, invokeId: string, ms: number): Promise<Call> {
  const { tool, args, lacks, phase, rival, ending } = cell;
  const short = Math.round(timesOut(cell) ? Math.min(100, s.allowed("window") / 4) : ms * 0.75);
  const options = {
    invokeId,
    timeoutMs: timesOut(cell) || cell.hasTimer ? short : cell.timeoutMs,
    keepsConnection: true,
  };
  const asRival = rival && { idFreeInMs: 0, request: { note: "with an invokeId that is in flight" } };
  const timed = tool === "wait" || tool === "held" ? { ...args, ms } : { ...args };
  const start = () => new Call(s, tool, timed, { ...options, request: lacks && LACKING[lacks], ...asRival });
  return ending.act ? reaching(s, phase === "executing" ? "started" : "authorized", start) : start();
}

/** Brings the ending about, and gives the reply, which must be the right one. */
export async function end(s: Sidecar, cell: Cell, call: Call): Promise<Reply | undefined> {
  if (cell.ending.act === "hang up") return void call.drop(cell.resets);
  if (cell.ending.act === "cancel") expectOk(await cancel(s, call.id));
  const [reply, codes] = [await call.finished(), codesOf(cell)];
  if (codes.length === 0) expectEqual("The invokeId in the result", expectFields(reply).invokeId, call.id, reply);
  else await relyingOn(timesOut(cell) ? ["timeout.executing"] : [], () => expectError(reply, ...codes));
  return reply;
}

function expectAge(call: Call, isRight: (ms: number) => boolean, message: string, expected: string): void {
  const age = Math.round(call.age());
  expectThat(isRight(age), message, { expected, actual: `an answer after ${age} ms`, shown: [call], cause: message });
}

async function expectTimedOutInTime(s: Sidecar, { phase, args }: Cell, call: Call): Promise<void> {
  const { timeoutMs = 0 } = call;
  const expected = `an answer soon after ${timeoutMs} ms`;
  expectAge(call, (age) => age > timeoutMs * 0.7, "The call timed out early.", expected);
  if (phase !== "executing") return;
  const lateMs = timeoutMs + Math.max(s.allowed("lateTimeOut"), s.allowed("window") / 3);
  if (!args?.ignoreAbort) expectAge(call, (age) => age < lateMs, "The call timed out late.", expected);
  if ((await call.tally.read()).started > 0) return;
  s.doubt();
  throw new NotRun(`The call had not begun to run after ${timeoutMs} ms. Run it with less load.`);
}

/** Nothing more may have come on the call's connection, and the next request on it gets its own answer. */
async function expectOneReply(s: Sidecar, call: Call): Promise<void> {
  const next = await orError(NoReply, s.send({ ...HEALTH, note: "on the same connection" }, call.connection));
  if (next instanceof NoReply && next.evidence.allowedMs) throw next;
  const isForTheCall = !(next instanceof NoReply) && "toolCallId" in fieldsOf(next.envelope.result);
  const message = "The call got a second reply, which the next request on its connection would take for its own.";
  expectThat(!isForTheCall && !s.connections.overfed.has(call.connection), message, { shown: [call] });
}

/** A new call under the id. A sidecar may keep that while a tool runs on, or a call whose client has gone. */
async function inherit(s: Sidecar, cell: Cell, invokeId: string, keptMs: number): Promise<Call> {
  await expectCancelEnds(s);
  const when = timesOut(cell) && cell.phase !== "executing" ? " during authorization" : "";
  const note = `with the id of a call that ended in ${cell.ending.noun ?? `a ${cell.row}`}${when}`;
  return running(s, undefined, { invokeId, idFreeInMs: keptMs + s.allowed("release"), request: { note } });
}

/** Plays a cell, and judges all of it but its events. With `cancelsLate`, its id is cancelled when it has ended. */
export async function playCell(s: Sidecar, judge: Judge, cell: Cell, cancelsLate: boolean): Promise<Played> {
  const { rival, takes, atOnce, counts, phase } = cell;
  const [invokeId, windowMs] = [unique("call"), takes === "a window" || timesOut(cell) ? s.window() : 0];
  const ms = takes === "long" ? s.allowed("lasting") : windowMs;
  if (takes === "long") s.attempt.doubts.raise(ms / 2);
  const holder = rival && (await (rival === "held" ? held : running)(s, undefined, { invokeId }));
  const call = await begin(s, cell, invokeId, ms);
  const sinceBegun = s.time.stopwatch();
  const reply = await end(s, cell, call);
  const waited = `The call was answered only when ${phase === "executing" ? "the tool" : "the gateway's wait"} had ended.`;
  if (atOnce) await judge(atOnce, () => expectAge(call, (age) => age < ms * 0.9, waited, `one well before ${ms} ms`));
  if (timesOut(cell)) await expectTimedOutInTime(s, cell, call);

  const keptMs = call.dropped || cell.args?.ignoreAbort ? windowMs : 0;
  if (cancelsLate && keptMs) await cancel(s, invokeId);
  else if (cancelsLate && !rival)
    await judge("cancel.finished-call", async () => expectError(await cancelEnded(s, invokeId), "not_found"));
  const heir = holder || (await judge("invoke.id-reusable", () => inherit(s, cell, invokeId, keptMs)));
  // Until whatever outlives the answer is over: the tool, the gateway, a timer, or a tool that starts too late.
  await s.pause((takes === "a window" ? windowMs : 10) + 20 - sinceBegun());
  if (reply) await judge("http.one-reply", () => expectOneReply(s, call));
  call.drop();
  if (counts) await judge(counts[0], () => call.tally.expect(counts[1], call));
  await judge(heirOf(cell), () => {
    if (!heir) throw new HeldUp("invoke.id-reusable");
    return heir.expectUnharmed("The other call with that id", call);
  });
  return { cell, call, reply, hasHeir: Boolean(heir) };
}

/** The fields of the `tool.invoked` of a call, in a list that is empty if it must have none. */
export function dueEvents({ cell, reply }: Played): object[] {
  const [, fields] = announcementOf(cell);
  if (!fields || reply?.code === "invalid_args") return [];
  const ofReply = reply?.succeeded && { toolCallId: expectFields(reply).toolCallId };
  return [{ name: FIXTURE_TOOLS[cell.tool], ...fields, ...ofReply }];
}

/** There must be one event for each that is due, with those fields, and no progress of its call after it. */
export function expectAnnounced(events: SseEvent[], own: SseEvent[], due: object[]): void {
  expectThat(due.length > 0 || own.length === 0, "A call that never ran has a tool.invoked.", {
    actual: own[0]?.data,
    reliesOn: ["gateway.*", "*.authorizing*", "invoke.{not-callable,args-required}", "auth.no-tool-runs"],
  });
  expectEqual("The number of tool.invoked events for the call", own.length, due.length);
  for (const [at, event] of own.entries()) {
    const fields = fieldsOf(event.payload);
    const actual = Object.fromEntries(Object.keys(due[at] ?? {}).map((key) => [key, fields[key]]));
    expectEqual("The tool.invoked of the call", actual, due[at]);
    const lastProgress = events.findLastIndex(named("tool.progress", { toolCallId: fields.toolCallId }));
    const evidence = { reliesOn: ["invoke.tool-call-id"] };
    expectThat(lastProgress < events.indexOf(event), "A tool.progress came after its call's tool.invoked.", evidence);
  }
}
