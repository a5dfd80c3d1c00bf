import { RETAINED_BYTES, RETAINED_EVENTS } from "../../../specs/protocol/constants.ts";
import { Inconclusive, NotRun, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { SseEvent } from "../wire/event-stream.ts";
import { subscribe } from "./events.ts";
import type { Sidecar } from "./sidecar.ts";

const isOurs = ({ name = "", payload }: SseEvent) =>
  [name, name.startsWith("tool.") && fieldsOf(payload).name].some((own) => String(own).startsWith("conformance"));

export function crowdedOut(count: number): Inconclusive {
  return new Inconclusive(
    `The sidecar sent ${count} events of its own, which may have pushed the suite's out of the log. Run it while the agent is at rest.`,
  );
}

/**
 * Why the log need no longer hold what followed `cursor`, if other events may have pushed that out. Those of the
 * suite count as other events only for a check that ran beside others.
 */
export async function evictionAfter(s: Sidecar, cursor: bigint, alone: boolean): Promise<Inconclusive | undefined> {
  const fresh = s.spelled([]);
  await subscribe(fresh, {}).catch((error) => {
    if (!(error instanceof Violation || error instanceof NotRun)) throw error;
  });
  const seen = s.trail.streams.flatMap(({ head, events }) => (head.request.route === "GET /events" ? events : []));
  const since = [...new Map(seen.map((event) => [event.number, event])).values()].filter(
    ({ number }) => number !== undefined && number > cursor,
  );
  const others = alone ? since.filter((event) => !isOurs(event)) : since;
  const sizeOf = ({ data }: SseEvent) => Buffer.byteLength(data) + 100;
  const bytes = since.reduce((sum, event) => sum + sizeOf(event), 0);
  // A log that is full by size has less than one event's worth of room left.
  const room = others.reduce((largest, event) => Math.max(largest, sizeOf(event)), 0);
  const full = since.length >= RETAINED_EVENTS - 2 || bytes + room >= RETAINED_BYTES;
  return full && others.length > 0 ? crowdedOut(others.length) : undefined;
}
