import type { Health } from "../specs/protocol/wire.ts";
import { Cursor, idOf } from "./cursor.ts";
import { type Link, request } from "./exchange.ts";
import type { FollowOptions } from "./reconnect.ts";
import type { Feed, SharedStream } from "./shared-stream.ts";
import { append, type Batches, type Frame, withStream } from "./stream.ts";

/** What tells one start of a sidecar from the next. */
interface Start {
  ownerToken?: string;
  sessionId?: string;
}

/** The client's copy of the log behind `/events`. */
export interface EventLog {
  start: Start;
  /** When the last restart was noticed, or 0. */
  restartedAt: number;
  /** The newest events, with none missing between them. */
  frames: Frame[];
}

type Update = Partial<EventLog> & { added?: Frame[] };

export const EVENT_FEED: Feed<EventLog, Update> = {
  name: "events",
  blank: { start: {}, restartedAt: 0, frames: [] },
  apply(log, { added = [], ...fields }) {
    const next = { ...log, ...fields };
    return { ...next, frames: append(next.frames, added) };
  },
  reader(latest, publish) {
    const cursor = new Cursor(latest().frames.at(-1));

    function startOver(start = latest().start) {
      cursor.clear();
      publish({ start, restartedAt: Math.max(Date.now(), latest().restartedAt + 1), frames: [] });
    }

    /** Returns only when the stream turns out to be that of another log. */
    async function copy(batches: Batches): Promise<void> {
      for await (const frames of batches) {
        const added: Frame[] = [];
        let isAfterGap = false;
        for (const frame of frames) {
          const arrival = cursor.advance(frame);
          if (arrival === "other-log") return startOver();
          if (arrival !== "repeat") added.push(frame);
          isAfterGap ||= arrival === "after-gap";
        }
        if (added.length > 0) publish(isAfterGap ? { frames: [], added } : { added });
      }
    }

    return (link, opened) =>
      withStream(link, "/events", cursor.resume(), async (batches) => {
        // The overlap cannot show a restart while the new log is too short to hold it, so look for other signs first.
        const { start: before, frames } = latest();
        const start = { ownerToken: link.file?.ownerToken, sessionId: (await sessionOf(link)) ?? before.sessionId };
        if (cursor.isSet && (frames.at(-1)?.event === "server-close" || differ(before, start))) return startOver(start);
        publish({ start });
        opened();
        await copy(batches);
      });
  },
};

const differ = (before: Start, now: Start) =>
  before.ownerToken !== now.ownerToken || (!!before.sessionId && !!now.sessionId && before.sessionId !== now.sessionId);

/** A failing `/health` is no reason to give up a stream that works. */
async function sessionOf(link: Link): Promise<string | undefined> {
  return (await request<Health>(link, "/health").catch(() => undefined))?.sessionId;
}

export interface GapOptions extends FollowOptions {
  /** Events may be missing before the next one: the log has moved past ours, or the sidecar has started anew. */
  onGap?: (cause: "evicted" | "restarted") => void;
}

/** Hands over each frame once, also when the log comes from another tab that is ahead of this one or behind it. */
export function followFrames(
  events: SharedStream<EventLog>,
  options: GapOptions,
  onFrames: (frames: Frame[]) => void,
): Promise<void> {
  let read: { log: EventLog; last: Frame } | undefined;
  return events(options, (log) => {
    if (read && (log.restartedAt > read.log.restartedAt || differ(read.log.start, log.start))) {
      read = undefined;
      options.onGap?.("restarted");
    }
    const unread = read ? framesAfter(read.last, log.frames) : log.frames;
    const last = unread.at(-1);
    if (!last) return;
    if (read && unread.length === log.frames.length) options.onGap?.("evicted");
    read = { log, last };
    onFrames(unread);
  });
}

function framesAfter(last: Frame, frames: Frame[]): Frame[] {
  const index = frames.lastIndexOf(last);
  if (index >= 0) return frames.slice(index + 1);
  const lastId = idOf(last);
  return lastId === undefined ? frames : frames.filter((frame) => (idOf(frame) ?? lastId) > lastId);
}
