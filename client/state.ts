import type { GuiStateSnapshot } from "../specs/protocol/contract.ts";
import type { StateChangedEvent, ToolView } from "../specs/protocol/wire.ts";
import type { Connector } from "./connector.ts";
import { type EventLog, followFrames } from "./event-log.ts";
import { parseJson, request } from "./exchange.ts";
import { type FollowOptions, planRetry, type StreamStatus } from "./reconnect.ts";
import type { SharedStream } from "./shared-stream.ts";
import type { Frame } from "./stream.ts";
import { inScope, pause } from "./waiting.ts";

export interface StateOptions<State = GuiStateSnapshot> extends FollowOptions {
  onState: (state: State) => void;
}

export interface ToolsOptions extends FollowOptions {
  onTools: (tools: ToolView[]) => void;
}

/** A route whose result some events make stale. */
interface Watched {
  path: string;
  mayChange(frame: Frame): boolean;
}

/** pi sends no `state.changed` for some changes, such as to a todo's description or to the list of teammates. */
const STATE_EVENTS = new Set(["state.changed", "tool.invoked", "teammate.started", "teammate.complete"]);
export const STATE: Watched = { path: "/state", mayChange: ({ event = "" }) => STATE_EVENTS.has(event) };

/** No event tells of a new tool. A change that is not confined to one subsystem is the nearest sign. */
export const TOOLS: Watched = {
  path: "/tools",
  mayChange: ({ event, data }) => event === "state.changed" && !(parseJson(data) as StateChangedEvent)?.subsystem,
};

/** A burst ends with this much silence. One that does not end is read now and then all the same. */
const QUIET_MS = 30;
const LONGEST_BURST_MS = 300;

/** One read at a time, and one each time the stream opens: no change is missed, and no old value overtakes a new one. */
export function followValue<Value>(
  connector: Connector,
  events: SharedStream<EventLog>,
  { path, mayChange }: Watched,
  options: FollowOptions,
  onValue: (value: Value) => void,
): Promise<void> {
  const { clock } = connector;
  let isStreamOpen = false;
  let hasReportedOpen = false;
  /** Aborts at the first news of a change since it was made. */
  let stale = new AbortController();

  function onStatus(status: StreamStatus) {
    hasReportedOpen = false;
    isStreamOpen = status.state === "open";
    if (isStreamOpen) stale.abort();
    else options.onStatus?.(status);
  }

  async function endOfBurst(signal: AbortSignal) {
    const deadline = clock.now() + LONGEST_BURST_MS;
    do {
      stale = new AbortController();
      await pause(clock, QUIET_MS, signal);
    } while (stale.signal.aborted && clock.now() < deadline);
    stale = new AbortController();
  }

  async function keepReading(signal: AbortSignal) {
    let failures = 0;
    let retryMs = Number.POSITIVE_INFINITY;
    signal.addEventListener("abort", () => stale.abort());
    while (!signal.aborted) {
      await pause(clock, retryMs, stale.signal);
      await endOfBurst(signal);
      let value: Value;
      try {
        value = await request(await connector.link(signal), path);
      } catch (error) {
        if (signal.aborted) return;
        const status = planRetry(connector, error, failures++);
        [retryMs, hasReportedOpen] = [status.delayMs, false];
        options.onStatus?.(status);
        continue;
      }
      [failures, retryMs] = [0, Number.POSITIVE_INFINITY];
      if (!signal.aborted) onValue(value);
      if (hasReportedOpen || !isStreamOpen || signal.aborted) continue;
      hasReportedOpen = true;
      options.onStatus?.({ state: "open" });
    }
  }

  return inScope(options.signal, async (signal) => {
    const watching = followFrames(events, { signal, onStatus }, (frames) => frames.some(mayChange) && stale.abort());
    await Promise.all([watching, keepReading(signal)]);
  });
}
