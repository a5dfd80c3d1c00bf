import {
  type AdapterEmit,
  applyEmit,
  applyEvents,
  type LiveState,
  type StreamEvent,
} from "../specs/conversation/index.ts";
import { Cursor } from "./cursor.ts";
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
  const cursor = new Cursor();
  /** Where the cursor is in the stored log. */
  let position = 0;
  /** The event that the cursor names. */
  let last: AdapterEmit | undefined;

  /** The cursor means nothing in another log, so the next connection reads that from its start. */
  const startOver = () => cursor.clear();

  return keepConnected(connector, options, (link, opened) =>
    withStream(link, "/conversation/events", cursor.resume(), async (batches) => {
      const stored = await request<StreamEvent[]>(link, "/conversation");
      if (!cursor.isSet) [position, last] = [0, undefined];
      if (last && !isSame(last, stored[position - 1])) return startOver();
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
        for (const frame of frames) {
          const arrival = cursor.advance(frame);
          if (arrival === "repeat") continue;
          // A conversation's log evicts nothing, so a gap too shows another log.
          if (arrival !== "next") return startOver();
          const emit = parseJson(frame.data) as AdapterEmit | undefined;
          if (emit?.kind && !isFolded(emit)) live = applyEmit(live, emit);
        }
        if (live !== before) options.onChange(live);
      }
    }),
  );
}
