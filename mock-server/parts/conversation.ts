// The conversation routes, which are this project's extension of the protocol.
import type { Request, Response } from "express";
import type { AdapterEmit, StreamEvent } from "../../specs/conversation/contract.ts";
import { toJson } from "../json.ts";
import { join, type LoggedEvent, type SseEvent, sendToAll } from "./events.ts";
import type { Context } from "./index.ts";
import type { Stream } from "./streams.ts";

export interface ConversationParts {
  conversation: {
    /** Records and broadcasts. */
    emit(emit: AdapterEmit): void;
    /** Stores an event under a new id. A preview gets no id and is not stored. */
    record(emit: AdapterEmit): SseEvent;
    broadcast(event: SseEvent): void;
    /** The stored events after a cursor, or all of them. */
    after(cursor: number | undefined): SseEvent[];
    /** The result of `GET /conversation`. */
    history(): StreamEvent[];
    /** Forgets every event. Ids go on rising. */
    clear(): void;
  };
  /** The open streams of `GET /conversation/events`. */
  followers: Set<Stream>;
  followConversation(req: Request, res: Response): void;
}

export function conversationParts(context: Context): ConversationParts {
  let lastId = 0;
  let stored: LoggedEvent[] = [];
  return {
    conversation: {
      emit: (emit) => context.conversation.broadcast(context.conversation.record(emit)),
      record(emit) {
        const event = { name: emit.kind, data: toJson(emit) };
        if (emit.kind === "preview") return event;
        const logged = { id: ++lastId, ...event };
        stored.push(logged);
        return logged;
      },
      broadcast: (event) => sendToAll(context, context.followers, event),
      after: (cursor) => stored.filter(({ id }) => cursor === undefined || id > cursor),
      history: () => stored.map(({ data }) => JSON.parse(data)),
      clear() {
        stored = [];
      },
    },
    followers: new Set(),
    followConversation: (req, res) =>
      join(context, context.followers, res, context.conversation.after(context.cursor(req))),
  };
}
