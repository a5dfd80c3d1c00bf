import { join, sendToAll } from "../parts/events.ts";
import type { Handler } from "../parts/routes.ts";
import type { Context, SseEvent } from "../sidecar.ts";
import type { World } from "../world.ts";
import type { Controls } from "./interface.ts";
import { type JournalRecord, present } from "./journal-records.ts";

/** The journal and the status as a live stream. While nobody reads it, it costs nothing. */
export function feedRoute(context: Context, controls: Controls, { journal, signals }: World): Handler {
  const status = (): SseEvent => ({ name: "status", data: JSON.stringify(controls.status()) });
  const entry = (record: JournalRecord): SseEvent => ({
    id: record.revision,
    name: record.kind,
    data: JSON.stringify(present(record)),
  });
  const readers = context.subscribers;
  journal.watch((record) => readers.size > 0 && sendToAll(context, readers, entry(record)));
  signals.on("status", () => readers.size > 0 && sendToAll(context, readers, status()));
  return ({ req, res }) =>
    join(context, readers, res, [...journal.changedAfter(context.cursor(req)).map(entry), status()]);
}
