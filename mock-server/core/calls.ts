// The calls in flight, and all that can end one early.

import type { ToolDefinition } from "../../fixtures/tools/index.ts";
import type { Clock } from "../../specs/clock.ts";
import type { JsonObject } from "./json.ts";
import { Refusal } from "./refusal.ts";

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

export type Calls = ReturnType<typeof createCalls>;

export function createCalls({ clock, newId }: { clock: Clock; newId(): string }) {
  const byId = new Map<string, Call>();
  const calls = {
    /** How many may be in flight. */
    limit: 16,
    toolCallId: newId,
    /** `given` is the request's `invokeId`. */
    invokeId: (given: unknown, toolCallId: string) => (typeof given === "string" && given !== "" ? given : toolCallId),
    create(tool: ToolDefinition, args: JsonObject, givenId: unknown): Call {
      const [controller, toolCallId] = [new AbortController(), calls.toolCallId()];
      const call: Call = {
        toolCallId,
        invokeId: calls.invokeId(givenId, toolCallId),
        tool,
        args,
        signal: controller.signal,
        started: false,
        abort(why, ending = "cancel") {
          call.ending ??= ending;
          controller.abort(new Refusal("cancelled", why));
        },
      };
      return call;
    },
    admit(call: Call): void {
      if (byId.has(call.invokeId)) throw new Refusal("invoke_conflict", "A call with that invokeId is in flight");
      if (byId.size >= calls.limit) throw new Refusal("rate_limited", `${calls.limit} calls are in flight already`);
      byId.set(call.invokeId, call);
    },
    release(call: Call): void {
      if (byId.get(call.invokeId) === call) byId.delete(call.invokeId);
    },
    inFlight: () => [...byId.values()],
    /** Whether there was such a call. */
    cancel(invokeId: string): boolean {
      const call = byId.get(invokeId);
      call?.abort("The call was cancelled");
      return call !== undefined;
    },
    abortAll(why: string): void {
      for (const call of calls.inFlight()) call.abort(why);
    },
    /** `timeoutMs` is as the request gave it. The returned function disarms. */
    armTimeout(call: Call, timeoutMs: unknown): () => void {
      if (typeof timeoutMs !== "number" || timeoutMs <= 0) return () => {};
      return clock.after(timeoutMs, () => call.abort(`The call took over ${timeoutMs} ms`, "timeout"));
    },
    onDisconnect: (call: Call) => call.abort("The caller has gone"),
  };
  return calls;
}
