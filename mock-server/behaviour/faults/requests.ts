// Latency, faults on a route, a sidecar with no session, and calls that lose their connection.
import { sleep, systemClock } from "../../core/clock.ts";
import type { Request } from "../../core/exchange.ts";
import type { Core } from "../../core/index.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Behaviour } from "../behaviour.ts";
import type { FaultsInForce } from "./in-force.ts";
import { isCall, onlyDelays, routeFits } from "./route.ts";

const NEEDS_SESSION = /^GET \/state(\/|$)|^POST \/(tools|conversation)\//;

export function requestFaults(faults: FaultsInForce, { router, shutdown }: Core): Behaviour & { dropCalls(): void } {
  /** How to break the connection of each open request that a fault may hit. */
  const droppable = new Map<Request, () => void>();

  async function disturb(request: Request, latencyMs?: number): Promise<void> {
    const route = `${request.method} ${request.path}`;
    let fault: ReturnType<FaultsInForce["useError"]>;
    try {
      // First, so that neither a stranger nor an unknown route uses a fault up.
      await router.admit(request);
      fault = faults.useError((error) => routeFits(error.route, route));
      if (fault?.delayMs) await sleep(systemClock, fault.delayMs);
      if (fault?.drop) throw new Refusal("dropped", "The mock was told to drop this request");
      if (fault && !onlyDelays(fault)) {
        throw new Refusal(fault.code ?? "internal", fault.message ?? "The mock was told to fail here", fault.status);
      }
      if (faults.now.noSession && NEEDS_SESSION.test(route))
        throw new Refusal("no_context", "There is no active session");
    } finally {
      if (latencyMs) await sleep(systemClock, latencyMs);
      if (fault?.drop) droppable.get(request)?.();
    }
    if (shutdown.hasBegun && request.method === "POST") throw new Refusal("cancelled", "The sidecar is stopping");
  }

  return {
    before(request) {
      const { latencyMs, errors, noSession } = faults.now;
      return latencyMs || errors || noSession ? disturb(request, latencyMs) : undefined;
    },
    wire(wire, request) {
      if (request.method !== "POST" && !faults.now.errors) return wire;
      const { onClose } = request;
      let isDropped = false;
      // The core does not learn of it, so its call goes on.
      request.onClose = (listener) => onClose(() => isDropped || listener());
      droppable.set(request, () => {
        isDropped = true;
        wire.end("abruptly");
      });
      onClose(() => droppable.delete(request));
      return wire;
    },
    dropCalls() {
      for (const [request, drop] of droppable) if (isCall(request)) drop();
    },
  };
}
