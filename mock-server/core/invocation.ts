// One call, from its request to its `tool.invoked`.
import type { ToolResult } from "../../fixtures/tools/index.ts";
import { ERROR_STATUS } from "../../specs/protocol/constants.ts";
import type { CancelResult, InvokeResult } from "../../specs/protocol/wire.ts";
import { messageOf } from "../../specs/user-error.ts";
import { emitter, unlessAborted } from "./async.ts";
import type { Call, Calls } from "./calls.ts";
import type { Request } from "./exchange.ts";
import { isObject, type JsonObject, toJson } from "./json.ts";
import { isRefusal, Refusal } from "./refusal.ts";
import type { Tools } from "./tools.ts";

type PushEvent = (name: string, payload: unknown) => void;

export function createInvocation(tools: Tools, calls: Calls, pushEvent: PushEvent, waitForTools = false) {
  const invocation = {
    admitted: emitter<{ call: Call; request: Request }>(),
    async invoke(name: string, body: JsonObject, request: Request): Promise<InvokeResult> {
      const tool = tools.find(name);
      if (!tool) throw new Refusal("not_invocable", "No tool of that name can be called");
      const call = calls.create(tool, tools.validateArgs(tool, body.args), body.invokeId);
      calls.admit(call);
      invocation.admitted.emit({ call, request });
      const disarm = calls.armTimeout(call, body.timeoutMs);
      request.onClose(() => call.ending ?? calls.onDisconnect(call));
      try {
        return await invocation.perform(call);
      } catch (error) {
        call.ending ??= isRefusal(error, "permission_denied") ? "denial" : "error";
        throw error;
      } finally {
        call.ending ??= "result";
        disarm();
        calls.release(call);
        invocation.announceEnd(call);
      }
    },
    cancel({ invokeId }: JsonObject): CancelResult | Promise<CancelResult> {
      if (typeof invokeId !== "string") throw new Refusal("bad_request", "invokeId must be a string");
      if (!calls.cancel(invokeId)) throw new Refusal("not_found", "No call with that invokeId is in flight");
      return { cancelled: true, invokeId };
    },
    async perform(call: Call): Promise<InvokeResult> {
      await invocation.authorize(call);
      const { content = [], details, terminate } = await invocation.execute(call);
      return { toolCallId: call.toolCallId, invokeId: call.invokeId, content, details, terminate };
    },
    /** It refuses on a denial, and at once on abort. */
    async authorize({ tool, args, signal }: Call): Promise<void> {
      const ask = () => tools.askGateway(tool, args, signal);
      const denial = await unlessAborted(signal, ask).catch((error) => refuseAs("authorization_error", error));
      if (denial) throw new Refusal("permission_denied", denial.reason);
    },
    /** An aborted call is refused, whatever its tool does. */
    async execute(call: Call): Promise<ToolResult> {
      if (!waitForTools) return unlessAborted(call.signal, () => invocation.runTool(call));
      call.signal.throwIfAborted();
      return invocation.runTool(call).finally(() => call.signal.throwIfAborted());
    },
    /** Starts the tool, and settles when the tool does. */
    async runTool(call: Call): Promise<ToolResult> {
      try {
        const result = await new Promise<ToolResult>((resolve, reject) => {
          const onUpdate = (partial: unknown) => {
            try {
              if (!call.ending) invocation.announceProgress(call, partial);
            } catch (error) {
              // The tool may be reporting from a timer, where a throw would end the process.
              reject(error);
            }
          };
          call.started = true;
          call.tool.execute(call.toolCallId, call.args, call.signal, onUpdate).then(resolve, reject);
        });
        if (!isObject(result)) throw new Error("The tool returned no result");
        // A result that JSON cannot hold fails here, so that `tool.invoked` agrees with the reply.
        toJson(result);
        return result;
      } catch (error) {
        if (error instanceof Refusal && !call.ending) endAs(error.code, call);
        refuseAs("tool_error", error);
      }
    },
    announceProgress({ toolCallId, invokeId, tool }: Call, partial: unknown): void {
      pushEvent("tool.progress", { toolCallId, invokeId, name: tool.name, partial: partial ?? null });
    },
    /** Gets every call that was admitted, and announces those that began executing. */
    announceEnd({ toolCallId, invokeId, tool: { name }, started, ending }: Call): void {
      const cancelled = ending === "cancel" || ending === "timeout";
      if (started) pushEvent("tool.invoked", { toolCallId, invokeId, name, ok: ending === "result", cancelled });
    },
  };
  return invocation;
}

/** Keeps `tool.invoked` true to a tool that answers with a code of the protocol: a refusal has none. */
function endAs(code: string, call: Call): void {
  if (code === "cancelled") call.ending = "cancel";
  else if (code !== "tool_error" && code in ERROR_STATUS) call.started = false;
}

function refuseAs(code: string, error: unknown): never {
  throw error instanceof Refusal ? error : new Refusal(code, messageOf(error));
}
