import { useState } from "preact/hooks";
import type { InvokeRequest, InvokeResult } from "../../../specs/protocol/wire.ts";
import { sidecar } from "../clients.ts";
import { errorIn } from "../ui/format.ts";

export interface Call {
  invokeId: string;
  tool: string;
  args: InvokeRequest["args"];
  cancel: () => void;
  ending?: { result?: InvokeResult; error?: Error; durationMs: number };
}

/** A browser sends six calls at once for all its tabs together. One more would look as if it ran, and only be queued. */
const MAX_RUNNING = 3;
const KEPT_CALLS = 30;

export type Calls = ReturnType<typeof useCalls>;

/** The calls made from this page, newest first. They go on while another view is shown. */
export function useCalls() {
  const [all, setAll] = useState<Call[]>([]);

  /** Tells whether the arguments were found wrong, by the sidecar or by the tool. */
  async function start(tool: string, args: Call["args"]): Promise<boolean> {
    const abort = new AbortController();
    const call: Call = { invokeId: crypto.randomUUID(), tool, args, cancel: () => abort.abort() };
    setAll((calls) => [call, ...calls].filter(({ ending }, index) => !ending || index < KEPT_CALLS));
    const startedAt = performance.now();
    const outcome = await sidecar.invoke(tool, args, { invokeId: call.invokeId, signal: abort.signal }).then(
      (result) => ({ result }),
      (error: Error) => ({ error }),
    );
    const ending = { ...outcome, durationMs: performance.now() - startedAt };
    setAll((calls) => calls.map((other) => (other === call ? { ...call, ending } : other)));
    return "result" in outcome ? Boolean(errorIn(outcome.result)) : Object(outcome.error).code === "invalid_args";
  }

  return { all, start, isFull: all.filter(({ ending }) => !ending).length >= MAX_RUNNING };
}
