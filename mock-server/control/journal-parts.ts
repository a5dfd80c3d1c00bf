import type { Response } from "express";
import type { EventEntry } from "../../specs/control.ts";
import type { Context, PartOverrides, SseEvent } from "../sidecar.ts";
import type { World } from "../world.ts";
import { bounded, type ExchangeRecord } from "./journal-records.ts";

/** Writes a sidecar's traffic into the journal. */
export function journalParts({ journal, clock }: World): PartOverrides {
  const recordOf = (res: Response | undefined): ExchangeRecord | undefined => res?.locals?.record;

  function end(record: ExchangeRecord, state: ExchangeRecord["state"]): void {
    if (record.durationMs !== undefined) return;
    record.state = state;
    record.durationMs = clock.now() - record.at;
    journal.note(record);
  }

  function noteEvent({ settings: { token } }: Context, stream: EventEntry["stream"], event: SseEvent): void {
    if (event.id === undefined) return;
    const { id, at } = journal.stamp();
    const data = bounded(event.data, token);
    journal.note({ kind: "event", id, at, revision: 0, token, stream, name: event.name, eventId: event.id, data });
  }

  return {
    front:
      (front, { settings }) =>
      (req, res, next) => {
        const { id, at } = journal.stamp();
        const record: ExchangeRecord = {
          kind: "exchange",
          id,
          at,
          revision: 0,
          token: settings.token,
          method: req.method,
          url: req.url,
          state: "pending",
          requestHeaders: req.headers,
        };
        res.locals.record = record;
        front(req, res, next);
        // Most requests have been answered by now, and are noted only once.
        if (record.state === "done") return;
        if (record.revision === 0) journal.note(record);
        res.on("close", () => {
          if (res.headersSent) record.status ??= res.statusCode;
          end(record, res.writableEnded || record.state === "streaming" ? "done" : "dropped");
        });
      },
    readBody: (readBody) => async (req) => {
      const chunks = await readBody(req);
      const record = recordOf(req.res);
      if (record) {
        record.requestBody = bounded(Buffer.concat(chunks).toString(), record.token);
        journal.note(record);
      }
      return chunks;
    },
    send: (send) => (res, reply) => {
      const record = recordOf(res);
      if (record && !res.destroyed) {
        record.status = reply.status;
        record.responseHeaders = reply.headers;
        record.responseBody = bounded(reply.body.toString(), record.token);
        end(record, "done");
      }
      send(res, reply);
    },
    openStream: (openStream, context) => (res) => {
      const record = recordOf(res);
      if (record) {
        journal.note(
          Object.assign(record, { state: "streaming", status: 200, responseHeaders: context.streamHeaders }),
        );
      }
      return openStream(res);
    },
    broadcast: (broadcast, context) => (event) => {
      noteEvent(context, "events", event);
      broadcast(event);
    },
    conversation: (conversation, context) => ({
      ...conversation,
      broadcast(event) {
        noteEvent(context, "conversation", event);
        conversation.broadcast(event);
      },
    }),
  };
}
