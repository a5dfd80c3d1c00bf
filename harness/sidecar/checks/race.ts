// Many clients act at once, in rounds that the log can hold, and what each saw is judged when the round is over.
import { NoReply, NotRun, orError, Violation } from "../../runner/outcomes.ts";
import { CallRace } from "../crowd/calls.ts";
import { EventRace, JOINS_PER_ROUND } from "../crowd/events.ts";
import { StateRace } from "../crowd/state.ts";
import { hasFixtures } from "../steps/calls.ts";
import { evictionAfter, History, idOf, marker, reached } from "../steps/events.ts";
import { oncePerRun, type Sidecar } from "../steps/sidecar.ts";
import { Borrowed, InUse, mishapOf } from "../steps/state.ts";
import type { Check, Need } from "./check.ts";

/** A race that shows in 1 of 20 reconnects escapes this many in fewer than 2 runs of 1,000. */
const RECONNECTS = 128;

type Race = "events" | "seam" | "calls" | "state";

class Crowd {
  readonly findings: Partial<Record<Race, Violation | NotRun>> = {};
  /** Why a round could not be judged, if one could not. */
  spoiled: NotRun | undefined;
  reconnects = 0;
  states: StateRace[] = [];

  constructor(private readonly s: Sidecar) {}

  async gather(): Promise<this> {
    const { s } = this;
    const elapsed = s.time.stopwatch();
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
    if (mishap instanceof Violation) this.findings.state = mishap;
    else if (this.states.length === 0) this.findings.state ??= mishap;
  }
}

const crowd = oncePerRun((s) => new Crowd(s).gather());

/** Judges one kind of race, in the crowd that the checks of a run share. */
async function expectNoRace(s: Sidecar, race: Race): Promise<string | undefined> {
  const { findings, spoiled, reconnects, states } = await crowd(s);
  const finding = findings[race];
  if (finding instanceof Violation) {
    // A crowd can keep a request waiting, and a value that is not ours may be one that the sidecar sets now and then.
    if (finding instanceof NoReply || (race === "state" && !finding.evidence.actual?.includes("version"))) s.doubt();
    else s.attempt.doubts.dismiss();
    throw finding.with({ intermittent: true, scope: undefined, others: undefined });
  }
  if (finding) throw finding;
  if (spoiled && reconnects === 0) {
    s.doubt();
    throw spoiled;
  }
  if (findings.events) throw new NotRun(`It needs race.events to pass first. ${findings.events.message}`);
  if (race === "state" && states.length === 1) return "Only one subsystem was free, so none could undo another.";
  return reconnects < RECONNECTS ? `There was time for only ${reconnects} of ${RECONNECTS} reconnects.` : undefined;
}

/** A check of what the crowd saw. A fault that shows without a crowd belongs to one of `reliesOn`. */
export function crowdCheck(id: string, race: Race, needs: Need[], reliesOn: string[]): Check {
  return {
    id,
    needs: ["emit", ...needs],
    phase: "alone",
    plain: true,
    crowded: true,
    reliesOn,
    run: (s) => expectNoRace(s, race),
  };
}

const EVENTS = ["events.{format,prompt,every-client,same-ids,payload-intact,no-loss}"];
const CALLS = [
  "invoke.*",
  "cancel.*",
  "events.{shapes,invoked-on-*}",
  "concurrency.own-results",
  "replay.after-cursor",
];

export const RACE_CHECKS: Check[] = [
  crowdCheck("race.events", "events", [], EVENTS),
  crowdCheck("race.calls", "calls", ["echo", "wait"], CALLS),
  crowdCheck("race.state", "state", ["setState"], ["state.*"]),
];
