// Of a failure that counts, this names the variation, the race, the requirement that broke first or the check that it needs.
import picomatch from "picomatch";
import type { CheckResult } from "../../specs/report.ts";
import { type Breaches, HeldUp, type Outcome, Violation, violationIn } from "./outcomes.ts";
import type { Task, Variation } from "./suite.ts";

/** A failure that does not come again may be one of these races, met by chance. */
const RACES = ["replay.seam", "race.*"];

/** A fault that comes and goes also fails twice with a variation. It seldom stays away this many times in a row. */
const PLAIN_TRIES = 6;

export const describeVariations = (variations: readonly Variation[]) =>
  variations.map(({ name }) => name).join(", and ");

/** The violation as the fault of variations, without which the same story passes. */
export function causedBy(variations: readonly Variation[], { message, evidence }: Violation): Violation {
  const [{ expected, actual, shown }, scope] = [evidence, describeVariations(variations)];
  const said = `A request ${scope} is not understood, though a plain one is. ${message}`;
  return new Violation(said, { expected, actual, shown, scope });
}

/** For a check that failed with its variations and passed without. It gives nothing if they are not the cause. */
export async function ofVariations(
  { id, variations = [] }: Task,
  tryWith: (variations: readonly Variation[]) => Promise<Outcome>,
  breaches: Breaches,
): Promise<Outcome | undefined> {
  if (variations.length === 0 || !violationIn(await tryWith(variations))) return;
  for (const suspects of [...variations.map((one) => [one]), ...(variations.length > 1 ? [variations] : [])]) {
    // Each way twice, so that a variation is not blamed for a chance failure.
    const again = violationIn(await tryWith(suspects)) && violationIn(await tryWith(suspects));
    if (!again || !suspects[0]) continue;
    let plain: Outcome = {};
    for (let tries = 0; tries < PLAIN_TRIES && !plain.problem; tries++) plain = await tryWith([]);
    if (violationIn(plain)) return plain;
    if (suspects.length > 1) return { problem: causedBy(suspects, again) };
    breaches.record(suspects[0].requirement, causedBy(suspects, again).with({ seenDuring: [id] }));
    return plain;
  }
}

/** For a failure that did not come again alone. It may need the checks that ran beside it. */
export function asRace(violation: Violation, company: Iterable<string> = []): Outcome {
  const evidence = {
    intermittent: true,
    seenDuring: [...company],
    reliesOn: [...RACES, ...(violation.evidence.reliesOn ?? [])],
  };
  return { problem: violation.with(evidence, `${violation.message} It does not happen every time.`) };
}

/** A check that broke on a MUST which failed too is not run, and names it. Of a ring of such checks, the first stands. */
export function passBlameOn(outcomes: Map<string, Outcome>, musts: readonly string[]): void {
  const failed = new Map([...outcomes].filter(([, { problem }]) => problem instanceof Violation));
  const blamed = new Map<string, string>();
  const rootOf = (id: string): string => (blamed.has(id) ? rootOf(blamed.get(id) ?? id) : id);
  const isRace = (id: string) => Number(Boolean(violationIn(failed.get(id))?.evidence.intermittent));
  // A chance failure gives way to a steady one.
  for (const id of [...failed.keys()].reverse().sort((a, b) => isRace(b) - isRace(a))) {
    const { reliesOn = [], others = [] } = violationIn(failed.get(id))?.evidence ?? {};
    const causeAmong = (patterns: string[]) =>
      patterns
        .flatMap((pattern) => musts.filter((must) => failed.has(must) && picomatch.isMatch(must, pattern)))
        .find((must) => rootOf(must) !== id);
    const cause = others.every(({ evidence }) => causeAmong(evidence.reliesOn ?? [])) && causeAmong(reliesOn);
    if (cause) blamed.set(id, cause);
  }
  for (const id of blamed.keys()) {
    const problem = new HeldUp(rootOf(id));
    outcomes.set(id, { durationMs: failed.get(id)?.durationMs, problem });
  }
}

/** Of the results with one cause, all but one point to that one. */
export function groupByCause(results: CheckResult[], causeOf: (id: string) => string | undefined): void {
  // The requirement that names the cause, else the first failure, else the first warning.
  const rank = ({ id, status }: CheckResult) => (id === causeOf(id) ? 0 : status === "fail" ? 1 : 2);
  const leaders = new Map<string, string>();
  for (const result of results.toSorted((a, b) => rank(a) - rank(b))) {
    const cause = causeOf(result.id);
    if (cause === undefined) continue;
    const leader = leaders.get(cause);
    if (leader) result.sameCauseAs = leader;
    else leaders.set(cause, result.id);
  }
}
