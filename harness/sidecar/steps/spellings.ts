import { Violation } from "../../runner/outcomes.ts";
import { eachInTurn, orError } from "../../runner/waiting.ts";
import { VARIATIONS, type Variation } from "../wire/spelling.ts";
import type { Sidecar } from "./sidecar.ts";

export function variationsOf(requirement: string): Variation[] {
  return VARIATIONS.filter((variation) => variation.requirement === requirement);
}

/** The violation as the fault of a variation, without which the same story passes. */
export function causedBy(variation: string, { message, evidence }: Violation): Violation {
  const { expected, actual, shown } = evidence;
  const said = `A request ${variation} is not understood, though a plain one is. ${message}`;
  return new Violation(said, { expected, actual, shown, scope: variation });
}

/** Tells a story plainly, as a control, and then with each variation. */
export async function withEach(s: Sidecar, variations: Variation[], story: (s: Sidecar) => Promise<unknown>) {
  await story(s);
  await eachInTurn(variations, async (variation) => {
    const spelled = s.spelled([variation]);
    const violation = await orError(Violation, story(spelled));
    if (!(violation instanceof Violation)) return;
    violation.evidence.shown ??= spelled.last && [spelled.last];
    throw causedBy(variation.name, violation);
  });
}
