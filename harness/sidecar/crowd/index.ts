// Many clients act at once, in rounds that the log can hold, and what each saw is judged when the round is over.
import { type Inconclusive, NoReply, NotRun, Violation } from "../../runner/outcomes.ts";
import { orError, stopwatch } from "../../runner/waiting.ts";
import { Borrowed, InUse } from "../steps/borrowing.ts";
import { hasFixtures } from "../steps/calls.ts";
import { History, idOf, marker, reached } from "../steps/events.ts";
import { evictionAfter } from "../steps/eviction.ts";
import { oncePerRun, type Sidecar } from "../steps/sidecar.ts";
import { mishapOf } from "../steps/state.ts";
import { CallRace } from "./calls.ts";
import { EventRace, JOINS_PER_ROUND } from "./events.ts";
import { StateRace } from "./state.ts";

/** A race that shows in 1 of 20 reconnects escapes this many in fewer than 2 runs of 1,000. */
const RECONNECTS = 128;

export type Race = "events" | "seam" | "calls" | "state";

class Crowd {
  readonly findings: Partial<Record<Race, Violation | NotRun>> = {};
  /** Why a round could not be judged, if one could not. */
  spoiled: Inconclusive | undefined;
  reconnects = 0;
  states: StateRace[] = [];

  constructor(private readonly s: Sidecar) {}

  async gather(): Promise<this> {
    const { s } = this;
    const elapsed = stopwatch();
    const [wanted, timeBoxMs] = s.run.slow ? [8 * RECONNECTS, 12 * s.timeoutMs] : [RECONNECTS, 4 * s.timeoutMs];
    const subsystems = hasFixtures(s, "setState") ? await Borrowed.upTo(2, s, ["goal", "plan"]) : [];
    this.states = subsystems.map((subsystem) => new StateRace(s, subsystem));
    if (subsystems.length === 0) this.findings.state = new InUse();
    while (this.reconnects < wanted && elapsed() < timeBoxMs && !this.findings.events) {
      const round = s.with({});
      await this.round(round);
      await round.finish();
      // The round has been asked about eviction. Later rounds would make its part of the log look evicted.
      Object.assign(s.trail, { streams: [], replayedFrom: undefined });
      if (this.spoiled && this.reconnects === 0) break;
    }
    return this;
  }

  private async round(s: Sidecar): Promise<void> {
    const history = await History.begin(s);
    const events = new EventRace(s, history);
    const calls = hasFixtures(s, "echo", "wait") && !this.findings.calls ? new CallRace(s, history) : undefined;
    const found: typeof this.findings = {};
    const judged = async (race: Race, step: () => unknown) => {
      const outcome = found[race] ?? (await orError(Violation, Promise.resolve().then(step)));
      if (outcome instanceof Violation) found[race] = outcome;
    };
    const acting = [judged("calls", () => calls?.play()), ...this.states.map((state) => this.playState(state))];
    await Promise.all([judged("events", () => events.play()), ...acting]);
    const isEnd = await marker(s);
    await judged("events", () => reached(history.live, isEnd).then(() => events.judgeLive()));
    if (!found.events && !this.findings.seam) await judged("seam", () => events.judgeSeams(isEnd));
    await judged("calls", () => calls?.judge());

    const spoiled = Object.keys(found).length > 0 && (await evictionAfter(s, idOf(history.start), true));
    if (spoiled) this.spoiled = spoiled;
    else {
      Object.assign(this.findings, found);
      this.reconnects += JOINS_PER_ROUND;
    }
  }

  private async playState(state: StateRace): Promise<void> {
    const mishap = await mishapOf(this.s, state.subsystem, () => state.play());
    if (!mishap) return;
    this.states = mishap instanceof NotRun ? this.states.filter((other) => other !== state) : [];
    if (mishap instanceof Violation) {
      // A value that is not ours may be one that the sidecar sets only now and then.
      mishap.evidence.tentative ??= !mishap.evidence.actual?.includes("version");
      this.findings.state = mishap;
    } else if (this.states.length === 0) this.findings.state ??= mishap;
  }
}

const crowd = oncePerRun((s) => new Crowd(s).gather());

/** Judges one kind of race, in the crowd that the checks of a run share. */
export async function expectNoRace(s: Sidecar, race: Race): Promise<string | undefined> {
  const { findings, spoiled, reconnects, states } = await crowd(s);
  const finding = findings[race];
  if (finding instanceof Violation) {
    Object.assign(finding.evidence, { intermittent: true, scope: undefined, others: undefined });
    // A crowd on a busy machine can keep one request waiting.
    finding.evidence.tentative ??= finding instanceof NoReply;
  }
  if (finding) throw finding;
  if (spoiled && reconnects === 0) throw spoiled;
  if (findings.events) throw new NotRun(`It needs race.events to pass first. ${findings.events.message}`);
  if (race === "state" && states.length === 1) return "Only one subsystem was free, so none could undo another.";
  return reconnects < RECONNECTS ? `There was time for only ${reconnects} of ${RECONNECTS} reconnects.` : undefined;
}
