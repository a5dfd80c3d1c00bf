import type { Clock } from "../specs/clock.ts";
import type { InvokeRequest, InvokeResult } from "../specs/protocol/wire.ts";
import { UclError } from "./error.ts";
import type { EventLog } from "./event-log.ts";
import { followEvents, isEvent, type SidecarEvent } from "./events.ts";
import { type Link, request } from "./exchange.ts";
import type { SharedStream } from "./shared-stream.ts";
import { inScope, pause } from "./waiting.ts";

export interface InvokeOptions<Progress = unknown> {
  /** Cancels the call at the sidecar. */
  signal?: AbortSignal;
  /** Names the call in its `tool.progress` and `tool.invoked` events. Random by default. */
  invokeId?: string;
  /** The sidecar cancels the call after this long. No limit by default. */
  timeoutMs?: number;
  /** Gets each report of the tool, which is the `partial` of a `tool.progress`, before the call settles. */
  onProgress?: (progress: Progress) => void;
}

type AnyInvoke<Progress> = (
  name: string,
  args?: InvokeRequest["args"],
  options?: InvokeOptions<Progress>,
) => Promise<InvokeResult>;

/** Where the tools are known, it takes only their names, and needs the arguments of one that has any required. */
export type Invoke<Tools, Progress> = [keyof Tools] extends [never]
  ? AnyInvoke<Progress>
  : string extends keyof Tools
    ? AnyInvoke<Progress>
    : <Name extends keyof Tools & string>(
        name: Name,
        ...rest: Record<never, never> extends Tools[Name]
          ? [args?: Tools[Name], options?: InvokeOptions<Progress>]
          : [args: Tools[Name], options?: InvokeOptions<Progress>]
      ) => Promise<InvokeResult>;

export const newInvokeId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

const CANCEL_DEADLINE_MS = 5000;
const CANCEL_RETRY_MS = 50;
/** How long a call waits for the stream to open. Reports that it misses so come with the stream's replay. */
const OPENING_MS = 2000;
/** How long a reply waits for the call's `tool.invoked`, which follows its last report but which pi may not send. */
const LAST_REPORT_MS = 1000;

/** Hanging up is not enough to stop a call: pi runs it all the same. So an abort sends `/cancel`. */
export async function invoke(
  link: Link,
  name: string,
  args: InvokeRequest["args"],
  { signal, timeoutMs, invokeId }: Omit<InvokeOptions, "onProgress"> & { invokeId: string },
): Promise<InvokeResult> {
  if (signal?.aborted) throw new UclError("cancelled", "The call was cancelled before it was sent");
  const call = new AbortController();
  const onAbort = async () =>
    call.abort(await cancel({ ...link, credentials: undefined, signal: call.signal }, invokeId));
  signal?.addEventListener("abort", onAbort);
  try {
    // A call may wait for a person, so silence is no failure here.
    const patient = { ...link, patienceMs: 0, signal: call.signal };
    return await request(patient, `/tools/${encodeURIComponent(name)}`, { args, invokeId, timeoutMs });
  } finally {
    signal?.removeEventListener("abort", onAbort);
    call.abort();
  }
}

/** Returns the error with which the call ends. It tries again, because a cancel can overtake its call. */
async function cancel(link: Link, invokeId: string): Promise<UclError> {
  const { clock } = link;
  const deadline = clock.now() + CANCEL_DEADLINE_MS;
  let cause: unknown;
  while (!link.signal?.aborted && clock.now() < deadline) {
    try {
      await request({ ...link, patienceMs: Math.max(1, Math.round(deadline - clock.now())) }, "/cancel", { invokeId });
      return new UclError("cancelled", "The call was cancelled", { status: 499 });
    } catch (error) {
      cause = error;
      await pause(clock, CANCEL_RETRY_MS, link.signal);
    }
  }
  return new UclError("timeout", "The sidecar did not confirm the cancel, so the call may still run", { cause });
}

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
