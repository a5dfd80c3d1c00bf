import { eachAtOnce, Violation } from "../../runner/outcomes.ts";
import type { Case, Check, Story } from "../checks/check.ts";
import { followConversation } from "../steps/conversation.ts";
import { followEvents } from "../steps/events.ts";
import type { Topic } from "../steps/session.ts";
import { followState } from "../steps/state.ts";
import type { Subject } from "../subjects/subject.ts";
import { inSession, type Trial } from "./sessions.ts";

/** A client that takes this long over one case is one that waits, so more copies of it cost less than its waits. */
const SLOW_CASE_MS = 3000;

/** By the first topic of a check. */
const OPENINGS: Record<Topic, Story | undefined> = {
  events: followEvents,
  state: followState,
  conversation: followConversation,
  calls: undefined,
};

export type ScopedCase = Case & { scope?: string };

export function casesOf({ cases }: Check, subject: Subject): ScopedCase[] {
  return Object.entries(cases)
    .map(([scope, one]): ScopedCase => (one instanceof Function ? { scope, story: one } : { scope, ...one }))
    .filter(({ needs }) => !needs || subject.has.has(needs));
}

/**
 * Plays cases one after another on one client, since starting a client is most of the cost. After a failure or a slow
 * case, each of the rest gets a client of its own. So every case is judged, and none by what another left behind.
 */
export async function playCases(trial: Trial, check: Check, cases: ScopedCase[]): Promise<void> {
  const canOverlap = trial.subject.atOnce > 1;

  async function playTogether(waiting: ScopedCase[]): Promise<void> {
    const played = inSession(trial, check, async (s) => {
      for (let next = waiting.shift(); next; next = waiting.shift()) {
        const { story, fromStart, scope, reliesOn = [] } = next;
        let elapsed = s.steadyStopwatch();
        try {
          if (!fromStart && !s.isFollowing) await OPENINGS[check.about[0]]?.(s);
          if (!fromStart) elapsed = s.steadyStopwatch();
          await story(s);
        } catch (error) {
          if (!(error instanceof Violation)) throw error;
          const relied = [check.reliesOn, reliesOn, error.evidence.reliesOn].flatMap((ids) => ids ?? []);
          throw error.with({ scope, reliesOn: relied });
        }
        if (canOverlap && !fromStart && elapsed() > SLOW_CASE_MS) return;
      }
    });
    await played.catch((error) => {
      if (!(error instanceof Violation)) throw error;
    });
    await eachAtOnce([() => played, ...waiting.map((one) => () => playTogether([one]))], (play) => play());
  }

  const isAlone = (one: ScopedCase, index: number) => index > 0 && (one.fromStart || check.apart);
  const groups = [cases.filter((one, index) => !isAlone(one, index)), ...cases.filter(isAlone).map((one) => [one])];
  await eachAtOnce(groups, playTogether);
}
