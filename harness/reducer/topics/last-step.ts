import fc, { type Arbitrary } from "fast-check";
import type { AdapterEmit, ViewState } from "../../../specs/conversation/index.ts";
import { type Law, type Log, law, viewOf } from "../law.ts";
import { modelFold } from "../model.ts";
import { expectSame } from "../violation.ts";

export function followedBy(logs: Arbitrary<Log>, last: Arbitrary<AdapterEmit>): Arbitrary<Log> {
  return fc.tuple(logs, last).map(([log, event]) => [...log, event]);
}

interface StepRule {
  id: string;
  logs: Arbitrary<Log>;
  sweep?(): Log[];
  /** Whether the rule speaks of this event in this state. */
  covers(event: AdapterEmit, before: ViewState): boolean;
  field: keyof ViewState;
  message: string;
}

/**
 * A law on what the last event of a log does to one field. It starts from the reducer's own state before that event,
 * so it is not blamed for an earlier mistake.
 */
export function lastStepLaw({ covers, field, message, ...logSources }: StepRule): Law {
  return law({
    ...logSources,
    async holds({ fold }, events) {
      const last = events.at(-1);
      const before = viewOf(await fold(events.slice(0, -1)));
      if (!last || !covers(last, before)) return;
      const after = viewOf(await fold(events));
      expectSame(message, { [field]: modelFold([last], before)[field] }, { [field]: after[field] });
    },
  });
}
