import type { Connector } from "./connector.ts";
import { UclError } from "./error.ts";
import type { Link } from "./exchange.ts";
import { pause } from "./waiting.ts";

export type StreamStatus = { state: "open" } | Retrying;
type Retrying = { state: "retrying"; error: UclError; delayMs: number };

export interface FollowOptions {
  /** Stops following. The promise then resolves. */
  signal?: AbortSignal;
  onStatus?: (status: StreamStatus) => void;
}

/** Holds one connection for as long as it lasts, and calls `opened` once it is up. */
export type Connect = (link: Link, opened: () => void) => Promise<void>;

/** Runs `connect` again each time it ends. */
export async function keepConnected(connector: Connector, options: FollowOptions, connect: Connect): Promise<void> {
  const { signal, onStatus } = options;
  let failures = 0;
  const opened = () => {
    failures = 0;
    onStatus?.({ state: "open" });
  };
  while (!signal?.aborted) {
    try {
      await connect(await connector.link(signal), opened);
    } catch (error) {
      if (signal?.aborted) return;
      const status = planRetry(connector, error, failures++);
      onStatus?.(status);
      await pause(connector.clock, status.delayMs, signal);
    }
  }
}

/** Says when to try again, or throws the error if no later try can succeed. */
export function planRetry(connector: Connector, error: unknown, earlierFailures: number): Retrying {
  if (!(error instanceof UclError) || isFinal(connector, error)) throw error;
  const { minMs, maxMs } = connector.backoff;
  const ceilingMs = Math.min(minMs * 2 ** Math.min(earlierFailures, 30), maxMs);
  return { state: "retrying", error, delayMs: Math.round(ceilingMs * (0.75 + Math.random() / 4)) };
}

function isFinal({ tokenMayChange, addressMayChange }: Connector, { code, status }: UclError): boolean {
  if (code === "unauthorized") return !tokenMayChange;
  return code === "not_found" || (status === 404 && !addressMayChange);
}
