// One observation that serves many requirements. Each check then ends as its own part of the observation did.

import { HeldUp, NotRun, Violation, violationIn } from "../../runner/outcomes.ts";
import { type Tried, weigh } from "../../runner/stage.ts";
import { evictionIn } from "./replay.ts";
import { oncePerRun, type RunContext, type Sidecar } from "./sidecar.ts";

/** Gives a step's value, or files what it throws under that requirement. */
export type Judge = <T>(id: string, step: () => T | Promise<T>) => Promise<T | undefined>;

export class Findings {
  /** Where the observation fell short of its usual reach. */
  note: string | undefined;
  /** In the order in which their stories began, so that a report repeats. */
  private readonly stories: Map<string, Tried>[] = [];

  /**
   * Plays a story with doubts and connections of its own. If it breaks off, that counts against the first of `ids`,
   * and the others cannot be judged. `where` goes into each of its messages.
   */
  async play(parent: Sidecar, ids: string[], where: string, story: (s: Sidecar, judge: Judge) => Promise<unknown>) {
    const [s, found] = [parent.apart(), new Map<string, Tried>()];
    this.stories.push(found);
    const judge: Judge = async (id, step) => {
      try {
        return await step();
      } catch (error) {
        s.attempt.signal.throwIfAborted();
        if (!(error instanceof Violation || error instanceof NotRun)) throw error;
        const seen = error instanceof Violation && s.shownWith(error.with({}, `${where}${error.message}`));
        if (!found.has(id)) found.set(id, weigh(seen ? ((await evictionIn(s, false)) ?? seen) : error, s.attempt));
      }
    };
    const [first = "", ...others] = ids;
    const isWhole = await judge(first, () => story(s, judge).then(() => true)).finally(() => s.finish());
    const { outcome, isInDoubt = false } = found.get(first) ?? {};
    const problem = violationIn(outcome) ? new HeldUp(first) : outcome?.problem;
    for (const id of isWhole ? [] : others) if (!found.has(id)) found.set(id, { outcome: { problem }, isInDoubt });
  }

  /** The first violation of that requirement, or else the first reason why it was not judged. */
  of(id: string): Tried | undefined {
    const all = this.stories.flatMap((found) => found.get(id) ?? []);
    return all.find(({ outcome }) => violationIn(outcome)) ?? all[0];
  }
}

/** Gives the way to end a check by the observation, and its note. It is made again only for a check that it left in doubt. */
export function observation(observe: (s: Sidecar, findings: Findings) => Promise<unknown>) {
  const firstTries = new WeakMap<RunContext, Findings>();
  const made = oncePerRun(async (s) => {
    const findings = new Findings();
    await observe(s, findings);
    if (!s.attempt.isSecond) firstTries.set(s.run, findings);
    return findings;
  });
  return async (s: Sidecar, id: string): Promise<string | undefined> => {
    const first = firstTries.get(s.run);
    const findings = first && !(s.attempt.isSecond && first.of(id)?.isInDoubt) ? first : await made(s);
    const tried = findings.of(id);
    if (!tried) return findings.note;
    s.attempt.doubts.dismiss();
    if (tried.isInDoubt) s.doubt();
    throw tried.outcome.problem;
  };
}

/** An observation that is one story, which judges these requirements. */
export function observedStory(
  ids: string[],
  story: (s: Sidecar, judge: Judge, findings: Findings) => Promise<unknown>,
) {
  return observation((parent, findings) => findings.play(parent, ids, "", (s, judge) => story(s, judge, findings)));
}
