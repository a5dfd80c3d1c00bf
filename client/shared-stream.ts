import type { Connector } from "./connector.ts";
import { type Connect, type FollowOptions, keepConnected, type StreamStatus } from "./reconnect.ts";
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
  let audience: Audience<Value, Update> | undefined;
  return async (options, onValue) => {
    // No handler runs before its caller has the promise.
    await Promise.resolve();
    if (options.signal?.aborted) return;
    if (!audience || audience.isEmpty) audience = new Audience(connector, feed);
    return audience.join(options, onValue);
  };
}

interface Follower<Value, Update> {
  hear(news: News<Value, Update>): void;
  fail(error: unknown): void;
}

class Audience<Value, Update> {
  readonly #connector: Connector;
  readonly #feed: Feed<Value, Update>;
  readonly #followers = new Set<Follower<Value, Update>>();
  #status: StreamStatus | undefined;
  #value: Value;
  #reading = new AbortController();

  constructor(connector: Connector, feed: Feed<Value, Update>) {
    this.#connector = connector;
    this.#feed = feed;
    this.#value = feed.blank;
    this.#start({ takesOver: false });
  }

  get isEmpty(): boolean {
    return this.#followers.size === 0;
  }

  join({ signal, onStatus }: FollowOptions, onValue: OnValue<Value>): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = () => {
        signal?.removeEventListener("abort", leave);
        this.#followers.delete(follower);
        if (this.isEmpty) this.#reading.abort();
        resolve();
      };
      const follower: Follower<Value, Update> = {
        hear: ({ status, value }) => {
          try {
            if (status) onStatus?.(status);
            if (value === undefined || signal?.aborted) return;
            onValue(value, () => this.#start({ takesOver: true }));
          } catch (error) {
            follower.fail(error);
          }
        },
        fail(error) {
          reject(error);
          leave();
        },
      };
      this.#followers.add(follower);
      signal?.addEventListener("abort", leave);
      follower.hear(this.#summary());
    });
  }

  #summary(): News<Value, Update> {
    return { status: this.#status, value: this.#value === this.#feed.blank ? undefined : this.#value };
  }

  #hear({ status, value, update }: News<Value, Update>): void {
    const latest = update === undefined ? value : this.#feed.apply(this.#value, update);
    this.#status = status ?? this.#status;
    this.#value = latest ?? this.#value;
    for (const follower of this.#followers) follower.hear({ status, value: latest });
  }

  #start({ takesOver }: { takesOver: boolean }): void {
    this.#reading.abort();
    this.#reading = new AbortController();
    const { signal } = this.#reading;
    const { nameAmongTabs } = this.#connector;
    const reading = nameAmongTabs
      ? takeTurns<Value, Update>(`${nameAmongTabs} ${this.#feed.name}`, {
          signal,
          takesOver,
          read: (turn, relay) => this.#read(turn, relay),
          hear: (news) => this.#hear(news),
          summary: () => this.#summary(),
        })
      : this.#read(signal, () => {});
    reading.catch((error: unknown) => {
      for (const follower of this.#followers) follower.fail(error);
    });
  }

  #read(signal: AbortSignal, relay: (news: News<Value, Update>) => void): Promise<void> {
    const tell = (news: News<Value, Update>) => {
      signal.throwIfAborted();
      relay(news);
      this.#hear(news);
    };
    const connect = this.#feed.reader(
      () => this.#value,
      (update) => tell({ update }),
    );
    const onStatus = (status: StreamStatus) => tell({ status });
    return keepConnected(this.#connector, { signal, onStatus }, connect);
  }
}
