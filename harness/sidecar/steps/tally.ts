import { show, type Traced, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Reply } from "../http/exchange.ts";
import { call } from "./calls.ts";
import { expectFields } from "./expect.ts";
import { oncePerRun, type Sidecar, unique } from "./sidecar.ts";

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

/**
 * A call of `conformance-log` has a key too, and some sidecars count it. This measures how, so as to take it out. A check
 * that races a clock or takes every slot does so ahead of its first read.
 */
export const calibrateLog = oncePerRun(async (s) => {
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

  async read(): Promise<Counts> {
    await calibrateLog(this.s);
    return this.countsOf(await call(this.s, "log", { key: this.key }));
  }

  /** The counts in a reply of `conformance-log` for this key. */
  async countsOf(reply: Reply): Promise<Counts> {
    const { first, perRead } = await calibrateLog(this.s);
    const counts = countsIn(reply);
    const earlierReads = this.reads++;
    return countsBy((stage) => counts[stage] - first[stage] - earlierReads * perRead[stage]);
  }

  /** Exactly so many calls must be at each stage. Those that are still to get there are waited for. */
  async expect(due: Partial<Counts>, ...shown: Traced[]): Promise<void> {
    const isSettled = (now: Counts) => now.finished > 0 || now.aborted >= (due.aborted ?? 0);
    const counts = await this.s.poll(() => this.read(), isSettled);
    const stage = STAGES.find((one) => counts[one] !== (due[one] ?? counts[one]));
    if (!stage) return;
    const calls = counts[stage] === 0 ? "no call" : `${counts[stage]} of the calls`;
    throw new Violation(`According to conformance-log, ${calls} ${PAST[stage]}.`, {
      expected: `${stage}: ${due[stage]}`,
      actual: `${stage}: ${counts[stage]}`,
      cause: `${stage}: ${counts[stage]} for ${due[stage]}`,
      ...(shown[0] && { shown }),
    });
  }
}
