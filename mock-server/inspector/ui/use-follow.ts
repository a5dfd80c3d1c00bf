import { useEffect, useState } from "preact/hooks";
import type { FollowOptions, StreamStatus } from "../../../client/index.ts";

export type Connection = StreamStatus | { state: "connecting" } | { state: "failed"; error: Error };

const RETRY_MS = 2000;

/**
 * Runs one of the client's `follow` methods while the component is mounted. It rests while the tab is hidden, because
 * all tabs together have only six connections to one origin.
 */
export function useFollow(follow: (options: Required<FollowOptions>) => Promise<void>): Connection {
  const [connection, setConnection] = useState<Connection>({ state: "connecting" });
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) return;
    const stop = new AbortController();
    // The client gives up on a 403 or a 404. From a mock either can pass, with a fault or with its next start.
    const start = () =>
      follow({ signal: stop.signal, onStatus: setConnection }).catch((error) => {
        setConnection({ state: "failed", error });
        setTimeout(start, RETRY_MS);
      });
    start();
    return () => stop.abort();
  }, [isVisible]);
  return connection;
}

function useIsVisible(): boolean {
  const [isVisible, setIsVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = () => setIsVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    update();
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return isVisible;
}
