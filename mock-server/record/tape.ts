// What the recorder saw, before any of it is made sense of. Times are in milliseconds from the start.
import type { Effects, ToolOutcome } from "../../specs/scenario.ts";
import type { JsonObject } from "../core/json.ts";

/** An event other than a call's own, or a change of state. */
export interface Effect extends Effects {
  at: number;
  /** The correlation ids of the teammate that it is about: its own first. */
  about?: string[];
  /** The `toolCallId` that it names. */
  callId?: unknown;
  /** It tells of a message to that teammate. */
  isSend?: boolean;
}

/** The `tool.progress` and `tool.invoked` events with one `toolCallId`. */
export interface Run {
  name: unknown;
  invokeId: unknown;
  firstAt: number;
  progress: { at: number; partial: unknown }[];
  end?: { at: number; ok: unknown };
}

export interface TapedCall {
  name: string;
  args: JsonObject;
  /** As the request gave it. */
  invokeId: unknown;
  startedAt: number;
  /** Absent while the call runs. */
  endedAt?: number;
  /** When the proxy began the read of the state after which it let the reply pass. */
  repliedAt?: number;
  /** Absent if the caller or the sidecar left first. */
  ending?: Pick<ToolOutcome, "result" | "error">;
  toolCallId?: unknown;
  run?: Run;
  /** The state after it has been read. */
  isComplete?: boolean;
}

export function wasCutShort({ ending }: TapedCall): boolean {
  return !ending || ending.error?.code === "cancelled";
}

/** A failure's reply carries no id, so the events of a failed call are known by what is left: name and time. */
function mayBelongTo(call: TapedCall, run: Run): boolean {
  return run.name === call.name && run.firstAt >= call.startedAt && (!call.invokeId || run.invokeId === call.invokeId);
}

/** Finds the run of each call. */
export function createRuns() {
  const runs = new Map<unknown, Run>();
  const claimed = new WeakSet<Run>();

  return {
    /** The run that an event is part of. */
    of({ toolCallId, name, invokeId }: JsonObject, at: number): Run {
      const run = runs.get(toolCallId) ?? { name, invokeId, firstAt: at, progress: [] };
      runs.set(toolCallId, run);
      return run;
    },
    /** Gives a call its run. Until `atLast`, a call without an id takes only one that is known to have failed. */
    claim(call: TapedCall, atLast = false): void {
      const fits = (run: Run) => !claimed.has(run) && (atLast || run.end?.ok === false) && mayBelongTo(call, run);
      call.run ??= call.toolCallId === undefined ? [...runs.values()].find(fits) : runs.get(call.toolCallId);
      if (call.run) claimed.add(call.run);
      call.endedAt = call.run?.end?.at ?? call.endedAt;
    },
    /** Forgets the runs from before `time` that none of these calls can want. Returns how many events the rest hold. */
    keepFor(calls: TapedCall[], time: number): number {
      const wanted = new Set(calls.map(({ run }) => run));
      const seeking = calls.filter(({ run }) => !run);
      let events = 0;
      for (const [id, run] of runs) {
        const isSought = () => run.firstAt > time || seeking.some((call) => mayBelongTo(call, run));
        if (claimed.has(run) ? wanted.has(run) : isSought()) events += 1 + run.progress.length;
        else runs.delete(id);
      }
      return events;
    },
  };
}
