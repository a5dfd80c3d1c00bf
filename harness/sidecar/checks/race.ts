// Many clients act at once, in rounds that the log can hold, and what each saw is judged when the round is over.

import { eachAtOnce, NoReply, orError, Violation } from "../../runner/outcomes.ts";
import { judgeCalls, raceCalls } from "../crowd/calls.ts";
import { EventRace } from "../crowd/events.ts";
import { StateRace } from "../crowd/state.ts";
import { hasFixtures } from "../steps/calls.ts";
import { caughtUp, idOf } from "../steps/events.ts";
import { type Findings, type Judge, observation } from "../steps/findings.ts";
import { beginHistory } from "../steps/replay.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { Borrowed, InUse, mishapOf } from "../steps/state.ts";
import { type Check, check, type Need } from "./check.ts";

/** A race that shows in 1 of 20 reconnects escapes this many in fewer than 2 runs of 1,000. */
const RECONNECTS = 128;

const [EVENTS_RACE, SEAM, CALLS_RACE, STATE_RACE] = ["race.events", "replay.seam", "race.calls", "race.state"];

/** Subsystems that the sidecar changes by itself leave the race. */
async function playState(s: Sidecar, states: Set<StateRace>, state: StateRace): Promise<void> {
  const mishap = await mishapOf(s, state.subsystem, () => state.play());
  if (mishap) states.delete(state);
  // A value that is not ours may be one that the sidecar sets now and then.
  if (mishap instanceof Violation && !mishap.evidence.actual?.includes("version")) s.doubt();
  if (mishap instanceof Violation || (mishap && states.size === 0)) throw mishap;
}

/** Gives how many clients reconnected. */
async function playRound(s: Sidecar, judge: Judge, playStates: () => Promise<unknown>): Promise<number> {
  const history = await beginHistory(s);
  if (!s.inConversation) s.trail.replayedFrom = idOf(history.start);
  const events = new EventRace(s, history.live, history.start);
  const playCalls = () => !s.inConversation && hasFixtures(s, "echo", "wait") && judge(CALLS_RACE, () => raceCalls(s));
  const [, answered] = await Promise.all([events.play(), playCalls(), playStates()]);
  const end = await caughtUp(s, history.live);
  await events.judgeLive();
  await judge(SEAM, () => events.judgeSeams(end));
  if (answered) await judge(CALLS_RACE, () => judgeCalls(history, answered));
  return events.joins;
}

async function gather(s: Sidecar, findings: Findings): Promise<void> {
  const elapsed = s.time.stopwatch();
  const [wanted, timeBoxMs] = s.run.slow ? [8 * RECONNECTS, 12 * s.timeoutMs] : [RECONNECTS, 4 * s.timeoutMs];
  const subsystems = !s.inConversation && hasFixtures(s, "setState") ? await Borrowed.upTo(2, s, ["goal", "plan"]) : [];
  const states = new Set(subsystems.map((subsystem) => new StateRace(s, subsystem)));
  const playStates = () =>
    findings.play(s, [STATE_RACE], "", async (own) => {
      if (subsystems.length === 0) throw new InUse();
      await eachAtOnce([...states], (state) => playState(own, states, state));
    });
  let reconnects = 0;
  do {
    await findings.play(s, [EVENTS_RACE, SEAM, CALLS_RACE, STATE_RACE], "", async (round, judge) => {
      reconnects += await playRound(round, judge, playStates);
    });
  } while (!s.inConversation && reconnects < wanted && elapsed() < timeBoxMs && !findings.of(EVENTS_RACE));
  if (!s.inConversation && reconnects < RECONNECTS)
    findings.note = `There was time for only ${reconnects} of ${RECONNECTS} reconnects.`;
  else if (states.size === 1) findings.note = "Only one subsystem was free, so none could undo another.";
}

const CROWDS = { events: observation(gather), conversation: observation(gather) };

async function expectNoRace(s: Sidecar, id: string): Promise<string | undefined> {
  const outcome = await orError(Violation, CROWDS[s.inConversation ? "conversation" : "events"](s, id));
  if (!(outcome instanceof Violation)) return outcome;
  // A crowd can keep a request waiting, but no doubt explains a wrong record.
  if (outcome instanceof NoReply) s.doubt();
  else if (id !== STATE_RACE) s.attempt.doubts.dismiss();
  throw outcome.with({ intermittent: true, scope: undefined, others: undefined });
}

/** A check of what the crowd saw. */
export function crowdCheck(id: string, ...needs: Need[]): Check {
  return check(id, { needs: ["emit", ...needs], phase: "alone", plain: true, crowded: true }, (s) =>
    expectNoRace(s, id),
  );
}

export const RACE_CHECKS = [
  crowdCheck(EVENTS_RACE),
  crowdCheck(CALLS_RACE, "echo", "wait"),
  crowdCheck(STATE_RACE, "setState"),
];
