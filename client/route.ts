import { type SidecarEvent, toEvent } from "./events.ts";
import type { FollowOptions, StreamStatus } from "./reconnect.ts";
import type { Feed, SharedStream } from "./shared-stream.ts";
import { append, type Frame, withStream } from "./stream.ts";

export interface RouteOptions extends FollowOptions {
  onEvent: (event: SidecarEvent) => void;
}

/** What the current connection to a route has carried. */
export interface Carried {
  count: number;
  newest: Frame[];
}

/** Nothing is known of the route's ids, so each connection reads it from its start. */
export const routeFeed = (path: string): Feed<Carried, Frame[] | "reopened"> => ({
  name: path,
  blank: { count: 0, newest: [] },
  apply: ({ count, newest }, update) =>
    update === "reopened" ? { count: 0, newest: [] } : { count: count + update.length, newest: append(newest, update) },
  reader: (_, publish) => (link, opened) =>
    withStream(link, path, undefined, async (batches) => {
      publish("reopened");
      opened();
      for await (const frames of batches) publish(frames);
    }),
});

export function followRoute(route: SharedStream<Carried>, options: RouteOptions): Promise<void> {
  const { signal } = options;
  /** How many of this connection's events have been handed over. */
  let read: number | undefined;
  function onStatus(status: StreamStatus) {
    read = status.state === "open" ? 0 : undefined;
    options.onStatus?.(status);
  }
  return route({ signal, onStatus }, ({ count, newest }, reopen) => {
    if (read === undefined || count <= read) return;
    const unread = count - read;
    if (unread > newest.length) {
      read = undefined;
      return reopen();
    }
    read = count;
    for (const frame of newest.slice(-unread)) if (!signal?.aborted) options.onEvent(toEvent(frame));
  });
}
