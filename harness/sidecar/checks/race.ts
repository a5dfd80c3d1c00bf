import { expectNoRace, type Race } from "../crowd/index.ts";
import { relyingOn } from "../steps/expect.ts";
import type { Check, Need } from "./check.ts";

/** A check of what the crowd saw. A fault that shows without a crowd belongs to one of `reliesOn`. */
export function crowdCheck(id: string, race: Race, needs: Need[], reliesOn: string[]): Check {
  return {
    id,
    needs: ["emit", ...needs],
    phase: "alone",
    plain: true,
    crowded: true,
    extraMs: () => 120_000,
    run: (s) => relyingOn(reliesOn, () => expectNoRace(s, race)),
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
