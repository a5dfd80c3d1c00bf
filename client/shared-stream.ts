import type { Connector } from "./connector.ts";
import { type Connect, type FollowOptions, keepConnected } from "./reconnect.ts";
import { type News, takeTurns } from "./tabs.ts";

/** How the stream of one route becomes a value. Values and updates are plain data, since they travel between tabs. */
export interface Feed<Value, Update> {
  /** Tabs that read a feed of the same name share its stream. */
  name: string;
  blank: Value;
  apply(value: Value, update: Update): Value;
  /** Starts reading where `latest` ends, which may be where another tab stopped. */
  reader(latest: () => Value, publish: (update: Update) => void): Connect;
}

/** `reopen` replaces the connection, for a follower that needs more than the value holds. */
type OnValue<Value> = (value: Value, reopen: () => void) => void;

/** Follows a route until the signal aborts. One who joins late gets the status and the value so far. */
export type SharedStream<Value> = (options: FollowOptions, onValue: OnValue<Value>) => Promise<void>;

/** One connection for all followers of a route, from the first that comes to the last that leaves. */
export function shareStream<Value, Update>(connector: Connector, feed: Feed<Value, Update>): SharedStream<Value> {
  type Listener = (news: News<Value, Update>) => void;
  const followers = new Set<{ hear: Listener; fail(error: unknown): void }>();
  /** The status and the value so far. */
  let known: News<Value, Update> = {};
  let reading = new AbortController();
  const latest = () => known.value ?? feed.blank;

  function hear({ status, value, update }: News<Value, Update>): void {
    const next = update === undefined ? value : feed.apply(latest(), update);
    known = { status: status ?? known.status, value: next ?? known.value };
    for (const follower of followers) follower.hear({ status, value: next });
  }

  function read(signal: AbortSignal, relay?: Listener): Promise<void> {
    const tell: Listener = (news) => {
      signal.throwIfAborted();
      relay?.(news);
      hear(news);
    };
    const connect = feed.reader(latest, (update) => tell({ update }));
    return keepConnected(connector, { signal, onStatus: (status) => tell({ status }) }, connect);
  }

  function start({ takesOver }: { takesOver: boolean }): void {
    reading.abort();
    reading = new AbortController();
    const { signal } = reading;
    const { nameAmongTabs } = connector;
    const tab = { signal, takesOver, read, hear, summary: () => known };
    const ended = nameAmongTabs ? takeTurns(`${nameAmongTabs} ${feed.name}`, tab) : read(signal);
    ended.catch((error: unknown) => {
      if (!signal.aborted) for (const follower of followers) follower.fail(error);
    });
  }

  return async ({ signal, onStatus }, onValue) => {
    // No handler runs before its caller has the promise.
    await Promise.resolve();
    if (signal?.aborted) return;
    if (followers.size === 0) {
      known = {};
      start({ takesOver: false });
    }
    return new Promise((resolve, reject) => {
      const leave = () => {
        signal?.removeEventListener("abort", leave);
        if (followers.delete(follower) && followers.size === 0) reading.abort();
        resolve();
      };
      const follower = {
        hear({ status, value }: News<Value, Update>) {
          try {
            if (status) onStatus?.(status);
            if (value !== undefined && !signal?.aborted) onValue(value, () => start({ takesOver: true }));
          } catch (error) {
            follower.fail(error);
          }
        },
        fail(error: unknown) {
          reject(error);
          leave();
        },
      };
      followers.add(follower);
      signal?.addEventListener("abort", leave);
      follower.hear(known);
    });
  };
}
