import { UclError } from "./error.ts";
import type { Link } from "./exchange.ts";
import { pause } from "./pause.ts";

export type StreamStatus = { state: "open" } | { state: "retrying"; error: UclError; delayMs: number };

export interface FollowOptions {
  /** Stops following. The promise then resolves. */
  signal?: AbortSignal;
  onStatus?: (status: StreamStatus) => void;
}

export interface Backoff {
  minMs: number;
  maxMs: number;
}

/** How a follower reaches its sidecar. */
export interface Connector {
  link(signal?: AbortSignal): Promise<Link>;
  backoff: Backoff;
}

/** Runs `connect` again each time it ends. It calls `opened` once it is up. */
export async function keepConnected(
  connector: Connector,
  { signal, onStatus }: FollowOptions,
  connect: (link: Link, opened: () => void) => Promise<void>,
): Promise<void> {
  const { minMs, maxMs } = connector.backoff;
  let ceilingMs = minMs;
  const opened = () => {
    ceilingMs = minMs;
    onStatus?.({ state: "open" });
  };
  while (!signal?.aborted) {
    let link: Link | undefined;
    try {
      link = await connector.link(signal);
      await connect(link, opened);
    } catch (error) {
      if (signal?.aborted) return;
      if (!(error instanceof UclError) || isFinal(error, link)) throw error;
      const delayMs = Math.round(ceilingMs * (0.75 + Math.random() / 4));
      ceilingMs = Math.min(ceilingMs * 2, maxMs);
      onStatus?.({ state: "retrying", error, delayMs });
      await pause(delayMs, signal);
    }
  }
}

/** With a discovery file there is hope after a refusal: the next start writes a new token. */
function isFinal(error: UclError, link: Link | undefined): boolean {
  return error.code === "not_found" || (!link?.file && (error.code === "unauthorized" || error.status === 404));
}
