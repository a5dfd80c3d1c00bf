import { isDeepStrictEqual } from "node:util";
import type { Subsystem } from "../../../specs/protocol/constants.ts";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import { eachAtOnce, orError, within } from "../../runner/waiting.ts";
import { named } from "../wire/event-stream.ts";
import type { Reply } from "../wire/reply.ts";
import { call } from "./calls.ts";
import { fromNow } from "./events.ts";
import { expectEqual, expectFields, expectOk, isError } from "./expect.ts";
import { type Sidecar, unique } from "./sidecar.ts";

/** How long a change may take to show, and how long a subsystem is watched for changes of its own. */
const patienceMs = (s: Sidecar) => 1000 * s.attempt.number + 6 * s.run.roundTripMs;

/** Reads again if the session was swapped during the read. */
export function read(s: Sidecar, path: string): Promise<Reply> {
  return s.poll(
    () => s.get(path),
    (reply) => !isError(reply, "stale_context"),
    500,
  );
}

export function readBothRoutes(s: Sidecar, name: Subsystem): Promise<Reply[]> {
  return Promise.all([read(s, `/state/${name}`), read(s, "/state")]);
}

/** A subsystem that a check may set. It gets its value back when the check ends or is interrupted. */
export class Borrowed {
  private setting: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly s: Sidecar,
    readonly name: Subsystem,
    readonly original: unknown,
  ) {
    s.afterwards(async (tidying) => {
      // A change that is still on its way must not land after this one.
      await within(1500, Promise.allSettled([this.setting]));
      await call(tidying, "setState", { subsystem: name, value: original });
    });
  }

  /** It reads both routes, which also fills any cache. */
  static async from(s: Sidecar, name: Subsystem): Promise<Borrowed> {
    const [, whole] = await readBothRoutes(s, name);
    return new Borrowed(s, name, (whole && expectFields(whole)[name]) ?? null);
  }

  async set(value: unknown): Promise<void> {
    const setting = call(this.s, "setState", { subsystem: this.name, value });
    this.setting = setting;
    expectOk(await setting);
  }

  valueIn(reply: Reply): unknown {
    return expectFields(reply)[this.name];
  }

  /** Both state routes must soon give this value. */
  async expect(value: unknown): Promise<void> {
    const replies = await this.s.poll(
      () => readBothRoutes(this.s, this.name),
      (both) => both.every((reply) => isDeepStrictEqual(this.valueIn(reply), value)),
      patienceMs(this.s),
    );
    for (const reply of replies) {
      expectEqual(`The value of ${this.name} in ${reply.request.route}`, this.valueIn(reply), value, reply);
    }
  }

  /** Sets a plain value, and watches whether the sidecar puts one of its own in its place. */
  async changesByItself(): Promise<boolean> {
    const { s } = this;
    const plain = [{ id: unique("plain") }];
    const stream = await s.stream(fromNow(s));
    await this.set(plain);
    const changesBefore = stream.events.filter(named("state.changed")).length;
    const others = new Set<string>();
    let [shown, replaced] = [false, false];
    const look = async () => {
      const value = this.valueIn(await read(s, `/state/${this.name}`));
      const isPlain = isDeepStrictEqual(value, plain);
      if (!isPlain) others.add(JSON.stringify(value));
      replaced ||= others.size > 1 || (shown && !isPlain);
      shown ||= isPlain;
    };
    await s.poll(look, () => replaced, patienceMs(s));
    stream.close();
    // Ours may be overwritten, always by the same value, before any read gets to it.
    return replaced || (!shown && stream.events.filter(named("state.changed")).length > changesBefore + 1);
  }
}

/** Tells a story of each subsystem, and passes over one that the sidecar changes by itself. */
export async function ofSteadySubsystems(
  s: Sidecar,
  names: readonly Subsystem[],
  story: (subsystem: Borrowed) => Promise<void>,
  each = eachAtOnce,
): Promise<string | undefined> {
  const restless: Subsystem[] = [];
  await each(names, async (name) => {
    const subsystem = await Borrowed.from(s, name);
    const violation = await orError(Violation, story(subsystem));
    if (!violation) return;
    if (await subsystem.changesByItself()) return void restless.push(name);
    // The sidecar may change it only now and then.
    violation.evidence.tentative ??= true;
    throw violation;
  });
  const reason = `The sidecar changes ${restless.sort().join(", ")} by itself`;
  if (restless.length === names.length) throw new NotRun(`${reason}. Run it while the agent is at rest.`);
  return restless.length > 0 ? `${reason}, so only the other subsystems were judged.` : undefined;
}
