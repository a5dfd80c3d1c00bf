import { RETAINED_EVENTS } from "../specs/protocol/constants.ts";
import type { ToolProgressEvent } from "../specs/protocol/wire.ts";
import type { Connector } from "./connector.ts";
import { idOf } from "./cursor.ts";
import { UclError } from "./error.ts";
import { type EventLog, followFrames } from "./event-log.ts";
import { isEvent, toEvent } from "./events.ts";
import type { FollowOptions } from "./reconnect.ts";
import type { SharedStream } from "./shared-stream.ts";
import { type Frame, withStream } from "./stream.ts";
import { inScope } from "./waiting.ts";

export interface RunningCall<Progress = unknown> {
  /** What `cancel` takes. */
  invokeId: string;
  /** The tool's name. */
  name: string;
  /** The tool's latest report, once it has made one. */
  progress: Progress | undefined;
}

export interface CallsOptions<Progress = unknown> extends FollowOptions {
  onCalls: (calls: RunningCall<Progress>[]) => void;
}

type Call = Omit<RunningCall, "progress">;

/** The calls that one client has sent. No event tells of a call's start, and one that never ran has none for its end. */
export class OwnCalls {
  readonly running = new Set<Call>();
  readonly listeners = new Set<() => void>();
  /** The newest that have ended, whose last reports may still be on their way. */
  #ended: string[] = [];

  isRunning = (invokeId: string) => [...this.running].some((call) => call.invokeId === invokeId);
  hasEnded = (invokeId: string) => this.#ended.includes(invokeId) && !this.isRunning(invokeId);

  async track<Result>(call: Call, send: () => Promise<Result>): Promise<Result> {
    this.running.add(call);
    for (const listener of this.listeners) listener();
    let isReplyLost = false;
    try {
      return await send();
    } catch (error) {
      // The call may go on, so from here its events tell of it, as of anybody else's.
      isReplyLost = error instanceof UclError && ["unreachable", "disconnected"].includes(error.code);
      throw error;
    } finally {
      this.running.delete(call);
      if (!isReplyLost) this.#ended = [...this.#ended.slice(-RETAINED_EVENTS), call.invokeId];
      for (const listener of this.listeners) listener();
    }
  }
}

const isAboutCall = ({ event }: Frame) => event === "tool.progress" || event === "tool.invoked";

/** The client's own calls, and those of others from their first report of progress. */
export function followCalls<Progress>(
  connector: Connector,
  events: SharedStream<EventLog>,
  own: OwnCalls,
  options: CallsOptions<Progress>,
): Promise<void> {
  const reports = new Map<string, ToolProgressEvent>();
  /** The `toolCallId` of the newest calls that have ended. A report may come after its call's end. */
  let ended: string[] = [];
  let lastId: bigint | undefined;
  /** The id before the earliest step in the ids that may hide the end of someone else's call. */
  let skippedAfter: bigint | undefined;

  const othersRun = () => [...reports.keys()].some((invokeId) => !own.isRunning(invokeId) && !own.hasEnded(invokeId));

  function list(): RunningCall<Progress>[] {
    for (const invokeId of reports.keys()) if (own.hasEnded(invokeId)) reports.delete(invokeId);
    const names = new Map([...own.running, ...reports.values()].map(({ invokeId, name }) => [invokeId, name]));
    return [...names].map(([invokeId, name]) => ({
      invokeId,
      name,
      progress: reports.get(invokeId)?.partial as Progress,
    }));
  }

  function note(frame: Frame) {
    const event = toEvent(frame);
    if (isEvent(event, "tool.progress") && !ended.includes(event.data.toolCallId))
      reports.set(event.data.invokeId, event.data);
    if (!isEvent(event, "tool.invoked")) return;
    const { invokeId, toolCallId } = event.data;
    ended = [...ended.slice(-RETAINED_EVENTS), toolCallId];
    if (reports.get(invokeId)?.toolCallId === toolCallId) reports.delete(invokeId);
  }

  /** Of the calls that end within 40 ms, pi tells live of only the last. Its replay has them all. */
  async function readSkippedEnds(after: bigint, until: bigint, signal: AbortSignal) {
    await withStream(await connector.link(signal), "/events", String(after), async (batches) => {
      for await (const frames of batches) {
        for (const frame of frames) if (frame.event === "tool.invoked") note(frame);
        if (frames.some((frame) => (idOf(frame) ?? after) >= until)) return;
      }
    });
  }

  return inScope(options.signal, (signal, fail) => {
    function publish() {
      try {
        if (!signal.aborted) options.onCalls(list());
      } catch (error) {
        fail(error);
      }
    }

    /** A call that still runs comes back with its next report. */
    function forget(cause: unknown) {
      if (cause === "restarted") ended = [];
      reports.clear();
      [lastId, skippedAfter] = [undefined, undefined];
      publish();
    }

    own.listeners.add(publish);
    signal.addEventListener("abort", () => own.listeners.delete(publish));
    queueMicrotask(publish);
    return followFrames(events, { signal, onStatus: options.onStatus, onGap: forget }, (frames) => {
      for (const frame of frames) {
        const id = idOf(frame);
        if (lastId !== undefined && id !== lastId + 1n && othersRun()) skippedAfter ??= lastId;
        lastId = id;
        if (isAboutCall(frame)) note(frame);
      }
      if (frames.some(isAboutCall)) publish();
      if (skippedAfter === undefined || lastId === undefined) return;
      if (!frames.some(({ event }) => event === "tool.invoked")) return;
      if (othersRun()) readSkippedEnds(skippedAfter, lastId, signal).then(publish, forget);
      skippedAfter = undefined;
    });
  });
}
