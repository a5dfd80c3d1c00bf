import type { Attempt } from "../../runner/attempt.ts";
import { violationIn } from "../../runner/blame.ts";
import { NotRun } from "../../runner/outcomes.ts";
import type { Story, Task } from "../../runner/suite.ts";
import type { Check } from "../checks/check.ts";
import { STAYS_UP } from "../checks/http/survival.ts";
import { type RunContext, Sidecar, seeded } from "../steps/sidecar.ts";
import type { Request } from "../wire/request.ts";
import { chooseSpelling, type Spelling } from "../wire/spelling.ts";
import type { WireOptions } from "../wire/wire.ts";
import type { Audit } from "./audit.ts";
import { blameSpelling, examine } from "./blame.ts";
import { refuseRealCalls } from "./safety.ts";

export interface Setting {
  wire: WireOptions;
  context: RunContext;
  audit: Audit;
  /** The requirements that `--skip` leaves in. */
  unskipped: ReadonlySet<string>;
}

/** Gives the way to make each check of a run into a task for the runner. */
export function taskMaker({ wire, context, audit, unskipped }: Setting): (check: Check, alone: boolean) => Task {
  const confirmedCauses = new Set<string | undefined>();

  /** A variation that the sidecar is known not to take is left out, so that it is blamed once. */
  function spellingFor({ id, plain }: Check): Spelling {
    const dice = [...seeded(context, id)];
    const usable = (requirement: string) => unskipped.has(requirement) && context.standingOf(requirement) !== "broken";
    return plain
      ? []
      : chooseSpelling((limit) => (dice.pop() ?? 0) % limit).filter(({ requirement }) => usable(requirement));
  }

  async function tell(check: Check, spelling: Spelling, attempt: Attempt, alone: boolean) {
    const { id } = check;
    const restartsIt = check.phase === "lifecycle";
    if (!restartsIt && audit.breachesOf(STAYS_UP).length > 0) {
      throw new NotRun(`It needs the sidecar to stay up: see ${STAYS_UP}.`, true);
    }
    const onRequest = (request: Request) => refuseRealCalls(context, request);
    const observers = audit.observers(id, Boolean(check.crowded));
    const s = new Sidecar({ ...wire, ...observers, onRequest, spelling }, context, attempt);
    attempt.afterwards(() => s.finish());
    try {
      return (await check.run(s)) ?? undefined;
    } catch (error) {
      attempt.signal.throwIfAborted();
      throw await examine(error, { id, s, audit, alone: alone || attempt.number > 1, restartsIt });
    }
  }

  return (check, alone) => {
    let spelling: Spelling = [];
    const spelled =
      (given: Spelling): Story =>
      (attempt) =>
        tell(check, given, attempt, alone);
    return {
      id: check.id,
      weight: check.calls,
      deadlineMs: Math.max(60_000, 12 * wire.timeoutMs) + (check.extraMs?.(context) ?? 0),
      run(attempt) {
        spelling = spellingFor(check);
        return spelled(spelling)(attempt);
      },
      async reconsider(violation, tryStory) {
        const { cause } = violation.evidence;
        const known = cause === STAYS_UP || (cause !== undefined && confirmedCauses.has(cause));
        if (known || spelling.length === 0) return { problem: violation };
        const outcome = await blameSpelling(
          violation,
          spelling,
          (other) => tryStory(spelled(other)),
          (requirement, blamed) => {
            blamed.evidence.seenDuring = check.id;
            audit.record(requirement, blamed);
          },
        );
        // A sidecar that the first try wore out cannot give a second opinion.
        if (outcome.problem instanceof NotRun && audit.breachesOf(STAYS_UP).length > 0) return { problem: violation };
        const confirmed = violationIn(outcome)?.evidence;
        if (confirmed && !confirmed.intermittent) confirmedCauses.add(confirmed.cause);
        return outcome;
      },
    };
  };
}
