import { type JournalRecord, present } from "../behaviour/journal/records.ts";
import { onAbort } from "../core/async.ts";
import { cursorOf } from "../core/event-log.ts";
import type { Stream } from "../core/streams.ts";
import type { Lifecycle } from "./lifecycle.ts";

/** Sends the journal and the status, and then each change of either. */
export function feed({ journal, status, statusChanged }: Lifecycle, stream: Stream, closed: AbortSignal): void {
  const sendStatus = () => stream.send({ name: "status", data: JSON.stringify(status()) });
  const sendEntry = (record: JournalRecord) =>
    stream.send({ id: record.revision, name: record.kind, data: JSON.stringify(present(record)) });
  journal.changedAfter(cursorOf(stream.request)).forEach(sendEntry);
  sendStatus();
  for (const stop of [journal.watch(sendEntry), statusChanged.on(sendStatus), onAbort(closed, stream.end)]) {
    stream.request.onClose(stop);
  }
}
