import fc, { type Arbitrary } from "fast-check";
import type { AdapterEmit, StreamEvent } from "../../../specs/conversation/index.ts";
import { adapterEmit, asEvent, streamEvent } from "./events.ts";
import { revise } from "./revise.ts";
import { briefTurn } from "./turns.ts";
import { ID_FAMILIES } from "./values.ts";

/** A step of a log that sends an earlier event again, as it was or revised. */
const echo = fc.record({ back: fc.nat(3), revision: fc.option(fc.noBias(fc.nat(999)), { freq: 4 }) });

/** Logs of the given events, with the ids of one family, and with repeats and revisions of earlier events. */
export function logOf<Emit extends AdapterEmit>(
  event: (id: Arbitrary<string>) => Arbitrary<Emit>,
  maxLength = 12,
): Arbitrary<Emit[]> {
  const stepsByFamily = ID_FAMILIES.map((ids) => {
    const step = fc.oneof({ weight: 3, arbitrary: event(fc.constantFrom(...ids)) }, echo);
    return fc.array(step, { maxLength, size: "max" });
  });
  return fc.oneof(...stepsByFamily).map((steps) => {
    const log: Emit[] = [];
    for (const step of steps) {
      if ("kind" in step) log.push(step);
      else {
        const earlier = log.at(-1 - (step.back % log.length));
        if (earlier) log.push(step.revision === null ? earlier : revise(earlier, step.revision));
      }
    }
    return log;
  });
}

/** Logs of every kind of stored event. */
export const eventLog: Arbitrary<StreamEvent[]> = logOf(streamEvent);

/** Logs of brief turns alone, in which order is all that matters. */
export const turnLog: Arbitrary<StreamEvent[]> = logOf((id) => briefTurn(id).map(asEvent), 16);

/** Logs of events with previews between them. */
export const emitLog: Arbitrary<AdapterEmit[]> = logOf(adapterEmit);
