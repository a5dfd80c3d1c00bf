import { orError, Violation } from "../../runner/outcomes.ts";
import { Reply } from "../http/exchange.ts";
import { cancel, fixturePath, hasFixtures } from "./calls.ts";
import { expectThat, NO_FREE_SLOT, setUp, unexpected } from "./expect.ts";
import { Call, held, running } from "./in-flight.ts";
import { oncePerRun, type RunContext, type Sidecar } from "./sidecar.ts";
import { calibrateLog, Tally } from "./tally.ts";

export const SMALLEST_LIMIT = 4;
export const LARGEST_LIMIT = 64;

/** Calls that are kept running to take up slots. */
export class Load {
  /** The newest refusal. */
  refusal: Reply | undefined;
  private waits: Call[] = [];
  private logRefused = false;
  private readonly tally: Tally;

  constructor(private readonly s: Sidecar) {
    this.tally = new Tally(s);
  }

  /** Whether `count` calls fit at once: all but one keep waiting, and the last is the `conformance-log` that sees them. */
  async fits(count: number, patienceMs = this.s.allowed("release")): Promise<boolean> {
    const { s, tally } = this;
    await calibrateLog(s);
    const elapsed = s.time.stopwatch();
    let mostRunning = -1;
    let sinceRefusal: (() => number) | undefined;
    let refusals = 0;
    while (refusals < 3 || (sinceRefusal?.() ?? 0) < patienceMs) {
      const ended = this.waits.filter(({ outcome }) => outcome);
      this.waits = this.waits.filter(({ outcome }) => !outcome);
      while (this.waits.length < count - 1) {
        this.waits.push(new Call(s, "wait", { ms: 12 * s.timeoutMs, key: tally.key }, { waitsForRoom: false }));
      }
      if (ended.length > 0) await s.pause(10);
      const log = await s.post(fixturePath("log"), { args: { key: tally.key } });
      this.logRefused = !log.succeeded;
      const counts = log.succeeded ? await tally.countsOf(log) : undefined;
      const running = counts ? counts.started - counts.finished - counts.aborted : -1;
      if (running >= count - 1) return true;
      // Slots that are freed late come back one by one, and the log takes its share of them.
      if (running > mostRunning) [mostRunning, sinceRefusal] = [running, undefined];
      const refusal = [log, ...ended.map(({ outcome }) => outcome)].find(
        (reply) => reply instanceof Reply && !reply.succeeded,
      );
      if (refusal instanceof Reply) {
        this.refusal = refusal;
        sinceRefusal ??= s.time.stopwatch();
        refusals++;
      }
      expectThat(refusal || elapsed() < s.timeoutMs, `Of ${count} calls at once, some neither ran nor were refused.`, {
        cause: "calls wait in a queue",
      });
      await s.pause(Math.min(2 + 10 * refusals, 50));
    }
    return false;
  }

  /** Adds calls until one is refused, and gives how many fitted: one over the largest limit if none was. */
  async fill(from = 0): Promise<number> {
    let fitted = from;
    for (let misses = 0; fitted <= LARGEST_LIMIT && misses < 20; ) {
      if (await this.fits(fitted + 1, this.s.allowed("full"))) fitted++;
      // The log may win the last slot from a wait, which leaves that slot free afterwards.
      else if (this.logRefused && this.waits.every(({ outcome }) => !outcome)) break;
      else misses++;
    }
    if (fitted === 0 && this.refusal) throw unexpected(this.refusal, "200 with a result");
    return fitted;
  }

  async release(): Promise<void> {
    await Promise.all(this.waits.splice(0).map((wait) => wait.release()));
  }
}

const cancelFailure = oncePerRun(async (s) => {
  const call = await running(s, 2 * s.timeoutMs);
  await cancel(s, call.id);
  return orError(Violation, call.finished(s.timeoutMs));
});

/** A call that is started to take up a slot, or to be watched, can only be ended by cancelling. */
export function expectCancelEnds(s: Sidecar): Promise<void> {
  return setUp(s.run.planned, "cancel.executing", async () => {
    const outcome = await cancelFailure(s);
    if (outcome instanceof Violation) throw outcome;
  });
}

const knownLimits = new WeakMap<RunContext, number>();

/** Takes every slot, or as many as the largest limit and one. */
export async function fullLoad(s: Sidecar): Promise<{ load: Load; limit: number }> {
  await expectCancelEnds(s);
  let load = new Load(s);
  let known = knownLimits.get(s.run) ?? 0;
  if (known > 0 && !(await load.fits(known))) {
    await load.release();
    load = new Load(s);
    known = 0;
  }
  const limit = await load.fill(known);
  knownLimits.set(s.run, limit);
  return { load, limit };
}

/** How many calls fit at once, as last measured. A second try measures with more patience. */
export async function limitOf(s: Sidecar): Promise<number> {
  if (s.attempt.isSecond || !knownLimits.has(s.run)) await (await fullLoad(s)).load.release();
  return knownLimits.get(s.run) ?? 0;
}

/** As many calls must fit at once as did earlier. If they do not, the next check measures anew. */
export async function expectRoomFor(s: Sidecar, limit: number): Promise<void> {
  const load = new Load(s);
  const fits = await load.fits(limit).finally(() => load.release());
  if (!fits) knownLimits.delete(s.run);
  expectThat(fits, `${limit} calls fitted at once before those calls, and fewer do after them.`, {
    expected: `room for ${limit} calls`,
    actual: load.refusal?.summary ?? "no room",
    shown: load.refusal ? [load.refusal] : [],
    scope: load.refusal?.scope,
    cause: NO_FREE_SLOT,
    reliesOn: ["concurrency.frees-on-result", "concurrency.frees-on-cancel"],
  });
}

/** No more calls may fit than did earlier, and one that waits for the gateway is among them. */
export async function expectNoRoomBeyond(s: Sidecar, limit: number): Promise<void> {
  if (limit > LARGEST_LIMIT) return;
  const [waiting, load] = [hasFixtures(s, "held") ? await held(s) : undefined, new Load(s)];
  const fits = await load.fits(waiting ? limit : limit + 1, s.allowed("full"));
  // A slot that was freed late may have looked taken when the limit was measured.
  if (fits) s.doubt();
  const message = `${limit} calls fitted at once before, and more do now, counting any in authorization.`;
  expectThat(!fits || waiting?.outcome, message, { shown: [] });
}

/** How many calls the checks may have in flight between them. */
export function roomForChecks(run: RunContext): number {
  return Math.min(Math.max(knownLimits.get(run) ?? 0, SMALLEST_LIMIT), 16);
}

/** Calls that have nothing to do with what a check plays, and must outlive it. */
export async function bystandersOf(s: Sidecar): Promise<Call[]> {
  await expectCancelEnds(s);
  const hasRoom = hasFixtures(s, "held") && roomForChecks(s.run) > SMALLEST_LIMIT;
  return [await running(s, 24 * s.timeoutMs), ...(hasRoom ? [await held(s)] : [])];
}
