// One call, from its request to its `tool.invoked`.
import type { Response } from "express";
import type { ToolResult } from "../../fixtures/tools/index.ts";
import type { InvokeResult } from "../../specs/protocol/wire.ts";
import { messageOf } from "../../specs/user-error.ts";
import { isObject, type JsonObject, jsonCopy } from "../json.ts";
import { isRefusal, Refusal } from "../refusal.ts";
import { type Call, createCall, type Ending } from "./calls.ts";
import type { Context } from "./index.ts";

export interface InvokeParts {
  /** All of `POST /tools/:name`. */
  invoke(name: string, body: JsonObject, res: Response): Promise<InvokeResult>;
  /** Authorizes a call that has been admitted, then executes it. */
  perform(call: Call): Promise<InvokeResult>;
  /** Asks the gateway. It refuses on a denial, and at once on abort. */
  authorize(call: Call): Promise<void>;
  /** Runs the tool against the call's signal. On abort it refuses at once, whatever the tool does. */
  execute(call: Call): Promise<ToolResult>;
  /** Starts the tool, and settles when the tool does. */
  runTool(call: Call): Promise<ToolResult>;
  announce: {
    progress(call: Call, partial: unknown): void;
    /** Gets every call that was admitted, and announces those that began executing. */
    invoked(call: Call, ending: Ending): void;
  };
}

export function invokeParts(context: Context): InvokeParts {
  return {
    async invoke(name, body, res) {
      const tool = context.catalogue.find(name);
      if (!tool) throw new Refusal("not_invocable", "No tool of that name can be called");
      const args = context.validateArgs(tool, body.args);
      const toolCallId = context.ids.toolCallId();
      const call = createCall({ toolCallId, invokeId: context.ids.invokeId(body.invokeId, toolCallId), tool, args });
      context.calls.admit(call);
      const disarm = context.armTimeout(call, body.timeoutMs);
      const onClose = () => context.onDisconnect(call);
      if (res.closed) onClose();
      res.on("close", onClose);
      try {
        return await context.perform(call);
      } catch (error) {
        call.ending ??= isRefusal(error, "permission_denied") ? "denial" : "error";
        throw error;
      } finally {
        call.ending ??= "result";
        disarm();
        res.off("close", onClose);
        context.calls.release(call, call.ending);
        context.announce.invoked(call, call.ending);
      }
    },
    async perform(call) {
      await context.authorize(call);
      const { content = [], details, terminate } = await context.execute(call);
      return { toolCallId: call.toolCallId, invokeId: call.invokeId, content, details, terminate };
    },
    async authorize({ tool, args, signal }) {
      const ask = () => context.gateway.authorize(tool.name, args, signal);
      const denial = await unlessAborted(signal, ask).catch(refuseAs("authorization_error"));
      if (denial) throw new Refusal("permission_denied", denial.reason);
    },
    execute: (call) => unlessAborted(call.signal, () => context.runTool(call)),
    runTool: (call) =>
      new Promise<ToolResult>((resolve, reject) => {
        const onUpdate = (partial: unknown) => {
          try {
            if (!call.ending) context.announce.progress(call, partial);
          } catch (error) {
            // The tool may be reporting from a timer, where a throw would end the process.
            reject(error);
          }
        };
        call.started = true;
        call.tool.execute(call.toolCallId, call.args, call.signal, onUpdate).then(resolve, reject);
      })
        .then((result) => {
          if (!isObject(result)) throw new Error("The tool returned no result");
          // A result that JSON cannot hold fails here, so that `tool.invoked` agrees with the reply.
          return jsonCopy(result);
        })
        .catch(refuseAs("tool_error")),
    announce: {
      progress({ toolCallId, invokeId, tool }, partial) {
        context.pushEvent("tool.progress", { toolCallId, invokeId, name: tool.name, partial: partial ?? null });
      },
      invoked({ toolCallId, invokeId, tool, started }, ending) {
        if (!started) return;
        const cancelled = ending === "cancel" || ending === "timeout";
        context.pushEvent("tool.invoked", {
          toolCallId,
          invokeId,
          name: tool.name,
          ok: ending === "result",
          cancelled,
        });
      },
    },
  };
}

function refuseAs(code: string) {
  return (error: unknown): never => {
    throw error instanceof Refusal ? error : new Refusal(code, messageOf(error));
  };
}

/** Does not start the work if the signal has aborted, and does not wait for it once it does. */
export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
    work().then(resolve, reject);
  });
}
