// The calls in flight, and all that can end one early.
import { randomUUID } from "node:crypto";
import type { ToolDefinition } from "../../fixtures/tools/index.ts";
import type { CancelResult } from "../../specs/protocol/wire.ts";
import type { JsonObject } from "../json.ts";
import { Refusal } from "../refusal.ts";
import type { Context } from "./index.ts";

/** `cancel` also stands for a client that has gone and a sidecar that stops. */
export type Ending = "result" | "error" | "denial" | "cancel" | "timeout";

export interface Call {
  toolCallId: string;
  invokeId: string;
  tool: ToolDefinition;
  args: JsonObject;
  /** Its reason is the `Refusal` to answer with. */
  signal: AbortSignal;
  abort(why: string, ending?: Ending): void;
  /** Whether the tool has begun executing. */
  started: boolean;
  /** Set as soon as it is known. */
  ending?: Ending;
}

export interface CallParts {
  ids: {
    toolCallId(): string;
    /** `given` is the request's `invokeId`. */
    invokeId(given: unknown, toolCallId: string): string;
  };
  calls: {
    /** Refuses an id that is in flight, and a call past the limit. */
    admit(call: Call): void;
    /** Whether there was such a call. */
    cancel(invokeId: string): boolean;
    release(call: Call, ending: Ending): void;
    inFlight(): Call[];
  };
  /** `timeoutMs` is as the request gave it. The returned function disarms. */
  armTimeout(call: Call, timeoutMs: unknown): () => void;
  /** The caller has gone before its answer. */
  onDisconnect(call: Call): void;
  /** All of `POST /cancel`. */
  cancel(body: JsonObject): CancelResult | Promise<CancelResult>;
}

export function createCall(fields: Pick<Call, "toolCallId" | "invokeId" | "tool" | "args">): Call {
  const controller = new AbortController();
  const call: Call = {
    ...fields,
    signal: controller.signal,
    started: false,
    abort(why, ending = "cancel") {
      call.ending ??= ending;
      controller.abort(new Refusal("cancelled", why));
    },
  };
  return call;
}

export function callParts(context: Context): CallParts {
  const { settings } = context;
  const byId = new Map<string, Call>();
  return {
    ids: {
      toolCallId: () => randomUUID(),
      invokeId: (given, toolCallId) => (typeof given === "string" && given !== "" ? given : toolCallId),
    },
    calls: {
      admit(call) {
        if (byId.has(call.invokeId)) throw new Refusal("invoke_conflict", "A call with that invokeId is in flight");
        if (byId.size >= settings.maxConcurrent) {
          throw new Refusal("rate_limited", `${settings.maxConcurrent} calls are in flight already`);
        }
        byId.set(call.invokeId, call);
      },
      cancel(invokeId) {
        const call = byId.get(invokeId);
        call?.abort("The call was cancelled");
        return call !== undefined;
      },
      release(call) {
        if (byId.get(call.invokeId) === call) byId.delete(call.invokeId);
      },
      inFlight: () => [...byId.values()],
    },
    armTimeout(call, timeoutMs) {
      if (typeof timeoutMs !== "number" || timeoutMs <= 0) return () => {};
      return settings.clock.after(timeoutMs, () => call.abort(`The call took over ${timeoutMs} ms`, "timeout"));
    },
    onDisconnect: (call) => call.abort("The caller has gone"),
    cancel({ invokeId }) {
      if (typeof invokeId !== "string") throw new Refusal("bad_request", "invokeId must be a string");
      if (!context.calls.cancel(invokeId)) throw new Refusal("not_found", "No call with that invokeId is in flight");
      return { cancelled: true, invokeId };
    },
  };
}
