// Which subsystems a run may write to.
import { isDeepStrictEqual } from "node:util";
import { SUBSYSTEMS, type Subsystem } from "../../../specs/protocol/constants.ts";
import { type eachAtOnce, NoReply, NotRun, orError, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { named } from "../http/event-stream.ts";
import type { Reply } from "../http/exchange.ts";
import { call } from "./calls.ts";
import { fromNow } from "./events.ts";
import { expectEqual, expectFields, expectOk } from "./expect.ts";
import { read, readBothRoutes } from "./routes.ts";
import { type RunContext, type Sidecar, unique } from "./sidecar.ts";

/** Those that a user is least likely to touch come first. */
const LEAST_USED_FIRST: readonly Subsystem[] = ["swarm", "workflow", "goal", "plan", "teammates", "todos"];

export class InUse extends NotRun {
  constructor() {
    super(
      "It needs a subsystem that is empty and that nobody else changes, or --start, under which it may overwrite any.",
    );
  }
}

/** What a run knows of one subsystem. */
interface Loan {
  original: unknown;
  /** `false` and `0` have no room for the mark. */
  hasHeldFalsy: boolean;
  /** Once it is seen to hold what the run did not write, it is somebody's for the rest of the run. */
  isInUse: boolean;
}

const LOANS = new WeakMap<RunContext, Map<Subsystem, Loan>>();

const isEmpty = (value: unknown) => [undefined, null, "", [], {}].some((empty) => isDeepStrictEqual(value, empty));

/** No agent has a field that begins so. What stands under one is the suite's, however a faulty sidecar has garbled it. */
const MARK = "conformance";

/** Whether a value has nothing but fields with the mark, or items that do. An id may stand beside them. */
function isMarked(value: unknown): boolean {
  const entries = Object.entries(fieldsOf(value)).filter(([key]) => key !== "id");
  return (
    entries.length > 0 &&
    entries.every(([key, inner]) => key.startsWith(MARK) || (/^\d+$/.test(key) && isMarked(inner)))
  );
}

/** A subsystem that a check may set. It gets its value back when the check ends or is interrupted. */
export class Borrowed {
  private setting: Promise<unknown> | undefined;

  private constructor(
    private readonly s: Sidecar,
    readonly name: Subsystem,
    private readonly loan: Loan,
  ) {
    s.afterwards(async (tidying) => {
      if (!this.setting) return;
      // A change that is still on its way must not land after this one.
      await s.time.within(3 * s.allowed("moment"), Promise.allSettled([this.setting]));
      await this.write(tidying, loan.original);
    });
  }

  /** As many as can be had, up to `most`, beginning with `first`. It reads both routes, which fills any cache. */
  static async upTo(most: number, s: Sidecar, first: Subsystem[] = []): Promise<Borrowed[]> {
    const loans = LOANS.get(s.run) ?? new Map<Subsystem, Loan>();
    LOANS.set(s.run, loans);
    const borrowed: Borrowed[] = [];
    for (const name of new Set([...first, ...LEAST_USED_FIRST])) {
      if (borrowed.length === most) break;
      const [part, whole] = await readBothRoutes(s, name);
      const values = [expectFields(whole)[name], fieldsOf(part.envelope.result)[name]];
      const loan = loans.get(name) ?? {
        original: values[0] ?? null,
        hasHeldFalsy: false,
        isInUse: !values.every(isEmpty),
      };
      if (!s.run.launcher) loans.set(name, loan);
      if (s.run.launcher || isFree(loan, values)) borrowed.push(new Borrowed(s, name, loan));
    }
    return borrowed;
  }

  get original(): unknown {
    return this.loan.original;
  }

  /** A value that has no mark of its own gets one, unless nobody else can be using the sidecar. */
  marked(value: unknown): unknown {
    return this.s.run.launcher || isMarked(value) ? value : { [MARK]: value };
  }

  /** Throws `InUse` if somebody else has changed it. The value must be marked, empty, `false` or `0`. */
  async set(value: unknown): Promise<void> {
    const setting = this.write(this.s, value);
    this.setting = setting;
    expectOk(await setting);
  }

  valueIn(reply: Reply): unknown {
    return expectFields(reply)[this.name];
  }

  private async write(s: Sidecar, value: unknown): Promise<Reply> {
    if (!s.run.launcher && !isFree(this.loan, await valuesOf(s, this.name))) throw new InUse();
    this.loan.hasHeldFalsy ||= value === false || value === 0;
    return call(s, "setState", { subsystem: this.name, value });
  }
}

/** By each route that answers, since either may lag, and the suite's own value may have broken either. */
async function valuesOf(s: Sidecar, name: Subsystem): Promise<unknown[]> {
  const outcomes = await Promise.all([`/state/${name}`, "/state"].map((path) => orError(NoReply, read(s, path))));
  return outcomes.map((outcome) => {
    // A sidecar that is only slow may have somebody's write before it.
    if (outcome instanceof NoReply && outcome.evidence.allowedMs) throw outcome;
    return outcome instanceof NoReply ? undefined : fieldsOf(outcome.envelope.result)[name];
  });
}

function isFree(loan: Loan, values: unknown[]): boolean {
  const isOurs = (value: unknown) => isEmpty(value) || isMarked(value) || (loan.hasHeldFalsy && !value);
  loan.isInUse ||= !values.every(isOurs);
  return !loan.isInUse;
}

/** Both state routes must soon give this value. */
export async function expectValue(s: Sidecar, subsystem: Borrowed, value: unknown): Promise<void> {
  const bothShow = (both: Reply[]) => both.every((reply) => isDeepStrictEqual(subsystem.valueIn(reply), value));
  const replies = await s.poll(() => readBothRoutes(s, subsystem.name), bothShow, s.allowed("change"));
  // The sidecar may be slow, or change the subsystem by itself now and then.
  if (!bothShow(replies)) s.doubt();
  for (const reply of replies) {
    expectEqual(`The value of ${subsystem.name} in ${reply.request.route}`, subsystem.valueIn(reply), value, reply);
  }
}

/** Sets a plain value, and watches whether the sidecar puts one of its own in its place. */
async function changesByItself(s: Sidecar, subsystem: Borrowed): Promise<boolean> {
  const plain = [{ id: unique("plain"), conformance: true }];
  const stream = await s.stream(fromNow(s));
  await subsystem.set(plain);
  const changesBefore = stream.events.filter(named("state.changed")).length;
  const others = new Set<string>();
  let [shown, replaced] = [false, false];
  const look = async () => {
    const value = subsystem.valueIn(await read(s, `/state/${subsystem.name}`));
    const isPlain = isDeepStrictEqual(value, plain);
    if (!isPlain) others.add(JSON.stringify(value));
    replaced ||= others.size > 1 || (shown && !isPlain);
    shown ||= isPlain;
  };
  await s.poll(look, () => replaced, s.allowed("change"));
  stream.close();
  // Ours may be overwritten, always by the same value, before any read gets to it.
  return replaced || (!shown && stream.events.filter(named("state.changed")).length > changesBefore + 1);
}

/** Plays a story of a subsystem. What went wrong is no violation if somebody else changed it, or the sidecar itself. */
export async function mishapOf(
  s: Sidecar,
  subsystem: Borrowed,
  story: () => Promise<void>,
): Promise<Violation | NotRun | undefined> {
  try {
    const violation = await orError(Violation, story());
    if (!violation || !(await changesByItself(s, subsystem))) return violation || undefined;
    return new NotRun(`The sidecar changes ${subsystem.name} by itself. Run it while the agent is at rest.`);
  } catch (error) {
    if (error instanceof InUse) return error;
    throw error;
  }
}

/** Plays a story of that many subsystems, as far as they can be borrowed and hold still. */
export async function ofSteadySubsystems(
  s: Sidecar,
  wanted: number,
  each: typeof eachAtOnce,
  story: (subsystem: Borrowed) => Promise<void>,
): Promise<string | undefined> {
  const judged = new Set<string>();
  const obstacles: NotRun[] = [];
  await each(await Borrowed.upTo(wanted, s), async (subsystem) => {
    const mishap = await mishapOf(s, subsystem, () => story(subsystem));
    if (!mishap) return void judged.add(subsystem.name);
    if (mishap instanceof NotRun) return void obstacles.push(mishap);
    throw mishap;
  });
  if (judged.size === 0) throw obstacles[0] ?? new InUse();
  if (judged.size === wanted) return;
  const why = s.run.launcher ? obstacles[0]?.message : "The others are in use, so they need --start.";
  return `Only ${SUBSYSTEMS.filter((name) => judged.has(name)).join(", ")} could be judged. ${why}`;
}
