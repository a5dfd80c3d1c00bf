import type { AdapterEmit } from "../../../specs/conversation/index.ts";
import { copyOf, isObject } from "../data.ts";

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
export function revise<Emit extends AdapterEmit>(event: Emit, choice: number): Emit {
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
