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

const isSame = (a: AdapterEmit, b: StreamEvent | undefined) => JSON.stringify(a) === JSON.stringify(b);

/**
 * Each connection folds the stored log anew, once the stream is open. That is right whether the stream was cut or the
 * conversation replaced, and it clears the previews that were left half written.
 */
export function followConversation(connector: Connector, options: ConversationOptions): Promise<void> {
  let lastId: string | undefined;
  /** Where `lastId` is in the stored log. */
  let position = 0;
  /** The event that `lastId` names. */
  let last: AdapterEmit | undefined;

  return keepConnected(connector, options, (link, opened) =>
    withStream(link, "/conversation/events", lastId, async (batches) => {
      const stored = await request<StreamEvent[]>(link, "/conversation");
      if (last && !isSame(last, stored[position - 1])) {
        // Another log, in which `lastId` means nothing: connect again, from its start.
        [lastId, position, last] = [undefined, 0, undefined];
        return;
      }
      let live: LiveState = { view: applyEvents(stored), previews: [] };
      options.onChange(live);
      opened();

      // The replay overlaps the log. Applied again, it would take tool cards back through their old states.
      function isFolded(emit: AdapterEmit): boolean {
        if (emit.kind === "preview") return position < stored.length;
        const isInLog = position < stored.length && isSame(emit, stored[position]);
        last = emit;
        position = (isInLog ? position : Math.max(position, stored.length)) + 1;
        return isInLog;
      }

      for await (const frames of batches) {
        const before = live;
        for (const { id, data } of frames) {
          lastId = id ?? lastId;
          const emit = parseJson(data) as AdapterEmit | undefined;
          if (emit?.kind && !isFolded(emit)) live = applyEmit(live, emit);
        }
        if (live !== before) options.onChange(live);
      }
    }),
  );
}
