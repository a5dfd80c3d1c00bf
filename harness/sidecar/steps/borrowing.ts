// Which subsystems a run may write to. In a sidecar that it did not start, what somebody else wrote is never overwritten.
import { isDeepStrictEqual } from "node:util";
import type { Subsystem } from "../../../specs/protocol/constants.ts";
import { NotRun } from "../../runner/outcomes.ts";
import { within } from "../../runner/waiting.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Reply } from "../wire/reply.ts";
import { call } from "./calls.ts";
import { expectFields, expectOk, isError } from "./expect.ts";
import type { RunContext, Sidecar } from "./sidecar.ts";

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
  written: unknown[];
  /** Once it is seen to hold what the run did not write, it is somebody's for the rest of the run. */
  isInUse: boolean;
}

const LOANS = new WeakMap<RunContext, Map<Subsystem, Loan>>();

const isEmpty = (value: unknown) => [undefined, null, "", [], {}].some((empty) => isDeepStrictEqual(value, empty));
const lettersOf = (text: string) => text.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Whether a value holds nothing but what was written. A faulty sidecar may have cut, merged, rounded or respelled that,
 * which is for the checks to find. Anything more is taken for somebody's work.
 */
export function holdsOnly(written: readonly unknown[], value: unknown): boolean {
  if (isEmpty(value) || written.includes(value)) return true;
  if (typeof value === "number")
    return written.some((one) => typeof one === "number" && Math.fround(one) === Math.fround(value));
  if (typeof value === "string") {
    const letters = lettersOf(value);
    return letters !== "" && written.some((one) => typeof one === "string" && lettersOf(one).startsWith(letters));
  }
  const under = (key: string) => written.map(fieldsOf).flatMap((one) => (Object.hasOwn(one, key) ? [one[key]] : []));
  return (
    typeof value === "object" &&
    Object.entries(fieldsOf(value)).every(([key, inner]) => under(key).length > 0 && holdsOnly(under(key), inner))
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
      await within(1500, Promise.allSettled([this.setting]));
      await this.write(tidying, loan.original);
    });
  }

  /** As many as can be had, up to `most`, and those of `first` before others. It reads both routes, which also fills any cache. */
  static async upTo(most: number, s: Sidecar, first: Subsystem[] = []): Promise<Borrowed[]> {
    const loans = LOANS.get(s.run) ?? new Map<Subsystem, Loan>();
    LOANS.set(s.run, loans);
    const borrowed: Borrowed[] = [];
    for (const name of new Set([...first, ...LEAST_USED_FIRST])) {
      if (borrowed.length === most) break;
      const values = await valuesOf(s, name);
      const loan = loans.get(name) ?? { original: values[0] ?? null, written: [], isInUse: false };
      if (!s.run.launcher) loans.set(name, loan);
      if (s.run.launcher || isFree(loan, values)) borrowed.push(new Borrowed(s, name, loan));
    }
    return borrowed;
  }

  get original(): unknown {
    return this.loan.original;
  }

  /** Throws `InUse` if somebody else has changed it. */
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
    this.loan.written.push(value);
    return call(s, "setState", { subsystem: this.name, value });
  }
}

/** Reads again if the session was swapped during the read. */
export function read(s: Sidecar, path: string): Promise<Reply> {
  return s.poll(
    () => s.get(path),
    (reply) => !isError(reply, "stale_context"),
    500,
  );
}

export function readBothRoutes(s: Sidecar, name: Subsystem): Promise<[part: Reply, whole: Reply]> {
  return Promise.all([read(s, `/state/${name}`), read(s, "/state")]);
}

/** By both routes, since either may lag. The first is that of `GET /state`, which has to answer. */
async function valuesOf(s: Sidecar, name: Subsystem): Promise<unknown[]> {
  const [part, whole] = await readBothRoutes(s, name);
  return [expectFields(whole)[name], fieldsOf(part.envelope.result)[name]];
}

function isFree(loan: Loan, values: unknown[]): boolean {
  const isOurs = (value: unknown) => isDeepStrictEqual(value, loan.written.at(-1)) || holdsOnly(loan.written, value);
  loan.isInUse ||= !values.every(isOurs);
  return !loan.isInUse;
}
