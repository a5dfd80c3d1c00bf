import {
  type AdapterEmit,
  applyEmit,
  applyEvents,
  type LiveState,
  type StreamEvent,
} from "../specs/conversation/index.ts";
import { parseJson, request } from "./exchange.ts";
import { type Connector, type FollowOptions, keepConnected } from "./reconnect.ts";
import { withStream } from "./stream.ts";

export interface ConversationOptions extends FollowOptions {
  onChange: (live: LiveState) => void;
}

const STORED_KINDS = new Set<unknown>(["snapshot", "turn", "notice", "result"]);

/**
 * A conversation replays whole, so each connection starts from the stored log and needs no cursor. That is right
 * whether the stream was cut or the conversation replaced, and it clears the previews that were left half written.
 */
export function followConversation(connector: Connector, options: ConversationOptions): Promise<void> {
  return keepConnected(connector, options, (link, opened) =>
    withStream(link, "/conversation/events", undefined, async (batches) => {
      const stored = await request<StreamEvent[]>(link, "/conversation");
      let live: LiveState = { view: applyEvents(stored), previews: [] };
      let alreadyFolded = stored.length;
      options.onChange(live);
      opened();
      for await (const frames of batches) {
        const before = live;
        for (const { event, data } of frames) {
          const isStored = STORED_KINDS.has(event);
          if (alreadyFolded > 0) alreadyFolded -= Number(isStored);
          else if (isStored || event === "preview") live = applyEmit(live, parseJson(data) as AdapterEmit);
        }
        if (live !== before) options.onChange(live);
      }
    }),
  );
}
