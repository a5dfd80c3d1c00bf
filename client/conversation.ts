import type { AdapterEmit } from "../specs/conversation/contract.ts";
import { applyEmit, emptyLiveState, type LiveState } from "../specs/conversation/live.ts";
import { applyEvents } from "../specs/conversation/reducer.ts";
import { Cursor } from "./cursor.ts";
import { UclError } from "./error.ts";
import { parseJson, request } from "./exchange.ts";
import { isObject } from "./identity.ts";
import type { FollowOptions } from "./reconnect.ts";
import type { Feed } from "./shared-stream.ts";
import { withStream } from "./stream.ts";

export interface ConversationOptions extends FollowOptions {
  onChange: (live: LiveState) => void;
}

/** By kind, the fields without which an event can be neither folded nor drawn. */
const ESSENTIALS = new Map<unknown, (fields: Record<string, unknown>) => boolean>([
  ["turn", ({ id, parts }) => typeof id === "string" && isListOfObjects(parts)],
  ["preview", ({ messageId, blocks }) => typeof messageId === "string" && isListOfObjects(blocks)],
  ["notice", ({ id }) => typeof id === "string"],
  ["snapshot", () => true],
  ["result", () => true],
]);

const isListOfObjects = (value: unknown) => Array.isArray(value) && value.every(isObject);

/** One that is malformed is left out, and costs no other. */
function isUsable(emit: unknown): emit is AdapterEmit {
  if (!isObject(emit)) return false;
  const fields = emit[String(emit.kind)];
  return isObject(fields) && Boolean(ESSENTIALS.get(emit.kind)?.(fields));
}

const isSame = (a: AdapterEmit, b: AdapterEmit | undefined) => JSON.stringify(a) === JSON.stringify(b);

/**
 * Each connection folds the stored log anew, once the stream is open. That is right whether the stream was cut or the
 * conversation replaced, and it clears the previews that were left half written.
 */
export const CONVERSATION_FEED: Feed<LiveState, LiveState | AdapterEmit[]> = {
  name: "conversation",
  blank: emptyLiveState(),
  apply: (live, update) => (Array.isArray(update) ? update.reduce(applyEmit, live) : update),
  reader(_, publish) {
    const cursor = new Cursor();
    /** Where the cursor is in the stored log. */
    let position = 0;
    /** The event that the cursor names. */
    let last: AdapterEmit | undefined;

    /** The cursor means nothing in another log, so the next connection reads that from its start. */
    const startOver = () => cursor.clear();

    return (link, opened) =>
      withStream(link, "/conversation/events", cursor.resume(), async (batches) => {
        const history = await request(link, "/conversation");
        if (!Array.isArray(history)) throw new UclError("invalid_reply", "/conversation is not a list");
        const stored = history.filter(isUsable);
        if (!cursor.isSet) [position, last] = [0, undefined];
        if (last && !isSame(last, stored[position - 1])) return startOver();
        publish({ view: applyEvents(stored), previews: [] });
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
          const emits: AdapterEmit[] = [];
          for (const frame of frames) {
            const arrival = cursor.advance(frame);
            if (arrival === "repeat") continue;
            // A conversation's log evicts nothing, so a gap too shows another log.
            if (arrival !== "next") return startOver();
            const emit = parseJson(frame.data);
            if (isUsable(emit) && !isFolded(emit)) emits.push(emit);
          }
          if (emits.length > 0) publish(emits);
        }
      });
  },
};
