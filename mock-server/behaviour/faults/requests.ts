// Latency, errors on a route, and a sidecar with no session.
import { sleep, systemClock } from "../../core/clock.ts";
import type { Request } from "../../core/exchange.ts";
import type { Core } from "../../core/index.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Behaviour } from "../behaviour.ts";
import type { FaultsInForce } from "./in-force.ts";
import { routeFits } from "./route.ts";

const NEEDS_SESSION = /^GET \/state(\/|$)|^POST \/(tools|conversation)\//;

export function requestFaults(faults: FaultsInForce, { router }: Core): Behaviour {
  function refuseIfFaulty({ method, path }: Request): void {
    const route = `${method} ${path}`;
    const fault = faults.useError((error) => routeFits(error.route, route));
    if (fault) {
      throw new Refusal(fault.code ?? "internal", fault.message ?? "The mock was told to fail here", fault.status);
    }
    if (faults.now.noSession && NEEDS_SESSION.test(route))
      throw new Refusal("no_context", "There is no active session");
  }

  async function disturb(request: Request, latencyMs?: number): Promise<void> {
    try {
      // First, so that neither a stranger nor an unknown route uses a fault up.
      await router.admit(request);
      refuseIfFaulty(request);
    } finally {
      if (latencyMs) await sleep(systemClock, latencyMs);
    }
  }

  return {
    before(request) {
      const { latencyMs, errors, noSession } = faults.now;
      return latencyMs || errors || noSession ? disturb(request, latencyMs) : undefined;
    },
  };
}
