import { onAbort } from "../../core/async.ts";
import { textOf } from "../../core/bodies.ts";
import type { Request, Wire } from "../../core/exchange.ts";
import type { Core } from "../../core/index.ts";
import type { Behaviour } from "../behaviour.ts";
import type { Journal } from "./journal.ts";
import { bounded, ExchangeRecord } from "./records.ts";

/** Writes a sidecar's traffic into the journal. Once it is `gone`, its events reach nobody and are left out. */
export function journalled(journal: Journal, core: Core, gone: AbortSignal): Behaviour {
  const { events, conversation } = core;
  const { token, clock } = core.settings;
  const mask = journal.maskWith(token);
  for (const [stream, log] of [["events", events] as const, ["conversation", conversation] as const]) {
    const stop = log.published.on(({ id: eventId, name, data }) => {
      const { id, at } = journal.stamp();
      journal.note({ kind: "event", id, at, revision: 0, mask, stream, name, eventId, data: bounded(data, mask) });
    });
    onAbort(gone, stop);
  }

  function watch(wire: Wire, request: Request): Wire {
    const { method, url, headers, read, onClose } = request;
    const { id, at } = journal.stamp();
    const record = new ExchangeRecord(id, at, mask, method, url, headers);

    function end(state: "done" | "dropped"): void {
      if (record.durationMs !== undefined) return;
      record.state = state;
      record.durationMs = clock.now() - at;
      journal.note(record);
    }

    // Most requests have been answered by then, and are noted only once.
    Promise.resolve().then(() => {
      if (record.state === "done") return;
      if (record.revision === 0) journal.note(record);
      onClose(() => end(record.state === "streaming" ? "done" : "dropped"));
    });
    request.read = async (limit) => {
      const chunks = await read(limit);
      record.requestBody = bounded(textOf(chunks, { ignoreBOM: true }), mask);
      journal.note(record);
      return chunks;
    };
    return {
      ...wire,
      send(reply) {
        if (record.state === "pending") {
          record.status = reply.status;
          record.responseHeaders = reply.headers;
          record.responseBody = bounded(`${reply.body}`, mask);
          end("done");
        }
        wire.send(reply);
      },
      open(status, responseHeaders) {
        if (record.state === "pending") {
          journal.note(Object.assign(record, { state: "streaming", status, responseHeaders }));
        }
        wire.open(status, responseHeaders);
      },
      end(how = "cleanly") {
        if (how !== "cleanly") end("dropped");
        wire.end(how);
      },
    };
  }
  return { wire: watch };
}
