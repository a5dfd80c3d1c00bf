// The conversation, which is this project's extension of the protocol.
import type { AdapterEmit, StreamEvent } from "../../specs/conversation/contract.ts";
import { createEventLog } from "./event-log.ts";
import { toJson } from "./json.ts";

export function createConversation() {
  const log = createEventLog();
  const stored = log.after;
  return Object.assign(log, {
    /** A preview gets no id, and is not stored. */
    emit(emit: AdapterEmit): void {
      if (emit.kind === "preview") log.broadcast({ name: emit.kind, data: toJson(emit) });
      else log.publish(emit.kind, toJson(emit));
    },
    history: (): StreamEvent[] => stored().map(({ data }) => JSON.parse(data)),
  });
}
