import { isDeepStrictEqual } from "node:util";
import { SUBSYSTEMS } from "../../../specs/protocol/constants.ts";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import { eachAtOnce, orError } from "../../runner/waiting.ts";
import { named } from "../wire/event-stream.ts";
import { Borrowed, InUse } from "./borrowing.ts";
import { fromNow } from "./events.ts";
import { expectEqual } from "./expect.ts";
import { read, readBothRoutes } from "./routes.ts";
import { type Sidecar, unique } from "./sidecar.ts";

/** How long a change may take to show, and how long a subsystem is watched for changes of its own. */
const patienceMs = (s: Sidecar) => 1000 * s.attempt.number + 6 * s.run.roundTripMs;

/** Both state routes must soon give this value. */
export async function expectValue(s: Sidecar, subsystem: Borrowed, value: unknown): Promise<void> {
  const replies = await s.poll(
    () => readBothRoutes(s, subsystem.name),
    (both) => both.every((reply) => isDeepStrictEqual(subsystem.valueIn(reply), value)),
    patienceMs(s),
  );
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
  await s.poll(look, () => replaced, patienceMs(s));
  stream.close();
  // Ours may be overwritten, always by the same value, before any read gets to it.
  return replaced || (!shown && stream.events.filter(named("state.changed")).length > changesBefore + 1);
}

/** Tells a story of a subsystem. What went wrong is no violation if somebody else changed it, or the sidecar itself. */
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

/** Tells a story of that many subsystems, as far as they can be borrowed and hold still. */
export async function ofSteadySubsystems(
  s: Sidecar,
  wanted: number,
  story: (subsystem: Borrowed) => Promise<void>,
  each = eachAtOnce,
): Promise<string | undefined> {
  const judged = new Set<string>();
  const obstacles: NotRun[] = [];
  await each(await Borrowed.upTo(wanted, s), async (subsystem) => {
    const mishap = await mishapOf(s, subsystem, () => story(subsystem));
    if (!mishap) return void judged.add(subsystem.name);
    if (mishap instanceof NotRun) return void obstacles.push(mishap);
    // The sidecar may change it only now and then.
    mishap.evidence.tentative ??= true;
    throw mishap;
  });
  if (judged.size === 0) throw obstacles[0] ?? new InUse();
  if (judged.size === wanted) return;
  const why = s.run.launcher ? obstacles[0]?.message : "The others are in use, so they need --start.";
  return `Only ${SUBSYSTEMS.filter((name) => judged.has(name)).join(", ")} could be judged. ${why}`;
}
