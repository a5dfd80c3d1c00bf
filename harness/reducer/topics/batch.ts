import fc from "fast-check";
import { copyOf, deepFreeze } from "../data.ts";
import { fieldChanges } from "../generators/field-changes.ts";
import { eventLog, turnLog } from "../generators/logs.ts";
import { longLog } from "../generators/long-log.ts";
import { law, viewOf } from "../law.ts";
import { expectSame } from "../violation.ts";

export const batchLaws = [
  law({
    id: "batch.agrees",
    needs: "applyEvents",
    logs: fc.oneof(eventLog, turnLog),
    effort: 3,
    sweep: () => (["turn", "notice", "snapshot", "result"] as const).flatMap(fieldChanges),
    long: longLog,
    async holds({ fold, applyEvents }, events) {
      const message = "applyEvents differs from applyEvent, one event at a time.";
      expectSame(message, viewOf(await fold(events)), viewOf(applyEvents(copyOf(events))));
    },
  }),
  law({
    id: "batch.pure",
    needs: "applyEvents",
    logs: eventLog,
    effort: 0.5,
    example: longLog(140, 1),
    holds({ applyEvents }, events) {
      const expected = copyOf(applyEvents(copyOf(events)));
      const log = copyOf(events.slice(0, -1));
      const earlier = applyEvents(log);
      const earlierCopy = copyOf(earlier);
      log.push(...copyOf(events.slice(-1)));
      expectSame("applyEvents remembers an array that has since grown.", expected, copyOf(applyEvents(log)));
      expectSame("applyEvents changed its log.", { log: events }, { log });
      expectSame("applyEvents changed a state that it returned earlier.", earlierCopy, earlier);
      applyEvents(deepFreeze(log));
    },
  }),
];
