import { show, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { Reply } from "../http/exchange.ts";
import { Call, type CallFields, call, conflicting } from "./calls.ts";
import { expectError, expectFields, expectOk, expectThat, unexpected } from "./expect.ts";
import { oncePerRun, type Sidecar, unique } from "./sidecar.ts";

export interface InFlight {
  call: Call;
  tally: Tally;
}

/** Longer than any check waits, so that only an abort can end the call in time. */
export function longMs(s: Sidecar): number {
  return 3 * s.timeoutMs;
}

/** A `conformance-wait` that has begun to execute. */
export function running(s: Sidecar, args: { ms?: number; ignoreAbort?: boolean } = {}, fields?: CallFields) {
  return reaching(s, "started", () => new Call(s, "wait", { ms: longMs(s), ...args }, fields));
}

/** A `conformance-held` that the gateway is thinking about. */
export function held(s: Sidecar, ms: number, fields?: CallFields) {
  return reaching(s, "authorized", () => new Call(s, "held", { ms }, fields));
}

async function reaching(s: Sidecar, stage: Stage, begin: () => Call): Promise<InFlight> {
  await Tally.prepare(s);
  const call = begin();
  const tally = new Tally(s, call.key);
  const counts = await s.poll(
    () => tally.read(),
    (now) => now[stage] > 0 || call.outcome !== undefined,
  );
  const reliesOn = stage === "authorized" ? ["gateway.asked-first"] : ["concurrency.side-by-side"];
  if (call.outcome instanceof Reply) throw unexpected(call.outcome, "a call still in flight", reliesOn);
  if (call.outcome) throw call.outcome;
  expectThat(counts[stage] > 0, `According to conformance-log, the call was never ${stage}.`, {
    cause: `never ${stage}`,
    reliesOn,
  });
  return { call, tally };
}

/** A call whose client has left, once its tool has ended: on abort or, where there is none, by itself. */
export async function abandoned(s: Sidecar, ms: number): Promise<Call> {
  const { call, tally } = await running(s, { ms });
  call.drop();
  await tally.toolEnded(ms + s.timeoutMs);
  return call;
}

/** A second call under an id that is in flight must be refused. */
export async function expectConflict(s: Sidecar, invokeId: string, key?: string): Promise<void> {
  expectError(await conflicting(s, "echo", { text: "second", key }, invokeId), "invoke_conflict");
}

/** The reply must have come before whatever takes `ms` was over. */
export function expectAtOnce(call: Call, reply: Reply, ms: number, what: string): void {
  const age = Math.round(call.age());
  expectThat(age < ms * 0.9, `The call was answered only when ${what} had ended.`, {
    expected: `an answer well before ${ms} ms`,
    actual: `an answer after ${age} ms`,
    shown: [reply],
  });
}

/** Waits until the gateway has answered about a call that it began to hold earlier: a later one has run. */
export async function gatewayHasAnswered(s: Sidecar, ms: number): Promise<void> {
  expectOk(await new Call(s, "held", { ms }).finished());
}

const STAGES = ["authorized", "started", "aborted", "finished"] as const;
export type Stage = (typeof STAGES)[number];

/** How many calls with one key have reached each stage. */
export type Counts = Record<Stage, number>;

const PAST: Record<Stage, string> = {
  authorized: "reached the gateway",
  started: "began to run",
  aborted: "saw the abort",
  finished: "ran to the end",
};

const countsBy = (count: (stage: Stage) => number) =>
  Object.fromEntries(STAGES.map((stage) => [stage, count(stage)])) as Counts;

function countsIn(reply: Reply): Counts {
  const details = fieldsOf(expectFields(reply).details);
  if (STAGES.every((stage) => Number.isInteger(details[stage]))) return details as Counts;
  throw new Violation("conformance-log did not give its four counts.", {
    expected: `details with the integers ${STAGES.join(", ")}`,
    actual: show(details),
    shown: [reply],
    cause: "unreadable conformance-log",
  });
}

/** A call of `conformance-log` has a key too, and some sidecars count it. This measures how, so as to take it out. */
const logsOwnCounts = oncePerRun(async (s) => {
  const key = unique("key");
  const first = countsIn(await call(s, "log", { key }));
  const second = countsIn(await call(s, "log", { key }));
  return { first, perRead: countsBy((stage) => second[stage] - first[stage]) };
});

/** What `conformance-log` knows of the calls with one key. */
export class Tally {
  private reads = 0;

  constructor(
    private readonly s: Sidecar,
    readonly key = unique("key"),
  ) {}

  /** Does ahead of time what the first read would have to, for a check that races a clock or takes every slot. */
  static async prepare(s: Sidecar): Promise<void> {
    await logsOwnCounts(s);
  }

  async read(): Promise<Counts> {
    await Tally.prepare(this.s);
    return this.countsOf(await call(this.s, "log", { key: this.key }));
  }

  /** The counts in a reply of `conformance-log` for this key. */
  async countsOf(reply: Reply): Promise<Counts> {
    const { first, perRead } = await logsOwnCounts(this.s);
    const counts = countsIn(reply);
    const earlierReads = this.reads++;
    return countsBy((stage) => counts[stage] - first[stage] - earlierReads * perRead[stage]);
  }

  /** Exactly `count` calls must be at the stage now. */
  async expect(stage: Stage, count: number): Promise<void> {
    this.judge(stage, count, await this.read());
  }

  /** Exactly `count` calls must get to the stage. */
  async expectSoon(stage: Stage, count: number): Promise<void> {
    this.judge(
      stage,
      count,
      await this.s.poll(
        () => this.read(),
        (counts) => counts[stage] >= count,
      ),
    );
  }

  /** Waits until a tool has ended, on abort or by itself. It judges nothing. */
  async toolEnded(ms?: number): Promise<void> {
    await this.s.poll(
      () => this.read(),
      ({ aborted, finished }) => aborted + finished > 0,
      ms,
    );
  }

  private judge(stage: Stage, count: number, counts: Counts): void {
    if (counts[stage] === count) return;
    const calls = (number: number) => (number === 0 ? "no call" : `${number} of the calls`);
    throw new Violation(`According to conformance-log, ${calls(counts[stage])} ${PAST[stage]}.`, {
      expected: `${stage}: ${count}`,
      actual: `${stage}: ${counts[stage]}`,
    });
  }
}
