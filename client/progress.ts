import type { Clock } from "../specs/clock.ts";
import { pause } from "./clock.ts";
import { UclError } from "./error.ts";
import type { EventLog } from "./event-log.ts";
import { followEvents, isEvent, type SidecarEvent } from "./events.ts";
import type { InvokeOptions } from "./invoke.ts";
import { inScope } from "./scope.ts";
import type { SharedStream } from "./shared-stream.ts";

/** How long a call waits for the stream to open. Reports that it misses so come with the stream's replay. */
const OPENING_MS = 2000;
/** How long a reply waits for the call's `tool.invoked`, which follows its last report but which pi may not send. */
const LAST_REPORT_MS = 1000;

/** Sends a call, and hands over its reports until it settles. A stream that fails costs the reports, not the call. */
export function withProgress<Progress, Result>(
  clock: Clock,
  events: SharedStream<EventLog>,
  { invokeId, onProgress, signal }: InvokeOptions<Progress>,
  send: () => Promise<Result>,
): Promise<Result> {
  return inScope(undefined, async (following) => {
    const [tried, ended] = [new AbortController(), new AbortController()];
    let isSent = false;
    let failure: { error: unknown } | undefined;
    signal?.addEventListener("abort", () => tried.abort(), { signal: following });
    function onEvent(event: SidecarEvent) {
      if (!isSent || Object(event.data).invokeId !== invokeId) return;
      if (isEvent(event, "tool.progress")) onProgress?.(event.data.partial as Progress);
      if (isEvent(event, "tool.invoked")) ended.abort();
    }
    followEvents(events, { signal: following, onStatus: () => tried.abort(), onEvent }).catch((error: unknown) => {
      if (!(error instanceof UclError)) failure = { error };
      tried.abort();
      ended.abort();
    });
    if (!signal?.aborted) await pause(clock, OPENING_MS, tried.signal);
    // The replay passes first, since it may hold an earlier call with the same id.
    await pause(clock, 0);
    isSent = true;
    const result = await send().catch(async (error: unknown) => {
      if (error instanceof UclError && error.code === "tool_error") await pause(clock, LAST_REPORT_MS, ended.signal);
      throw error;
    });
    await pause(clock, LAST_REPORT_MS, ended.signal);
    if (failure) throw failure.error;
    return result;
  });
}
