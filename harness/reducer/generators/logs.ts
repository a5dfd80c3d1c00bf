import fc, { type Arbitrary } from "fast-check";
import type { AdapterEmit, StreamEvent } from "../../../specs/conversation/index.ts";
import { copyOf, isObject } from "../data.ts";
import { adapterEmit, asEvent, streamEvent } from "./events.ts";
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

export function followedBy(logs: Arbitrary<AdapterEmit[]>, last: Arbitrary<AdapterEmit>): Arbitrary<AdapterEmit[]> {
  return fc.tuple(logs, last).map(([log, event]) => [...log, event]);
}

const OPTIONAL_FIELDS = new Set(
  "seq timestamp parentTaskId meta usage citations output errorText subagent model cost durationMs".split(" "),
);
const FREE_TEXT = new Set(["text", "name", "description", "stopReason", "cwd", "error"]);
const NEXT_STATE: Record<string, string> = {
  pending: "running",
  running: "success",
  success: "running",
  error: "pending",
};

/** The other values that one field may take, `undefined` standing for its absence. */
function alternatives(holder: object, key: string, value: unknown): unknown[] {
  const others: unknown[] = [];
  // A model-change notice, known by its `at`, must have its `model`.
  if (OPTIONAL_FIELDS.has(key) && !(key === "model" && "at" in holder)) others.push(undefined);
  if (typeof value === "number" && key !== "index") others.push(value > 0 ? value - 1 : value + 1);
  if (typeof value === "string" && FREE_TEXT.has(key)) others.push(`${value}z`, `z${value.slice(2)}`);
  if (key === "state" && "toolCallId" in holder) others.push(NEXT_STATE[String(value)] ?? "running");
  if (key === "parts" && Array.isArray(value)) others.push(value.slice(0, -1));
  return others;
}

/**
 * A copy of an event in which one field, at any depth, is changed or dropped. Real upserts look like this, and a
 * reducer that skips what it takes for a duplicate, or merges, goes wrong on them.
 */
function revise<Emit extends AdapterEmit>(event: Emit, choice: number): Emit {
  const copy = copyOf(event);
  const edits: (() => void)[] = [];
  const collect = (holder: Record<string, unknown>) => {
    for (const [key, value] of Object.entries(holder)) {
      for (const other of alternatives(holder, key, value)) {
        edits.push(() => (other === undefined ? delete holder[key] : Object.assign(holder, { [key]: other })));
      }
      if (isObject(value)) collect(value);
    }
  };
  collect(copy);
  edits[choice % edits.length]?.();
  return copy;
}
