import { useEffect, useState } from "preact/hooks";
import type { FollowOptions, StreamStatus } from "../../../client/index.ts";

export type Connection = StreamStatus | { state: "connecting" } | { state: "failed"; error: Error };

const RETRY_MS = 2000;

/** Runs one of the client's `follow` methods while the component is mounted. */
export function useFollow(follow: (options: Required<FollowOptions>) => Promise<void>): Connection {
  const [connection, setConnection] = useState<Connection>({ state: "connecting" });
  useEffect(() => {
    const stop = new AbortController();
    // The client gives up on a 403 or a 404. From a mock either can pass, with a fault or with its next start.
    const start = () =>
      follow({ signal: stop.signal, onStatus: setConnection }).catch((error) => {
        setConnection({ state: "failed", error });
        setTimeout(start, RETRY_MS);
      });
    start();
    return () => stop.abort();
  }, []);
  return connection;
}
