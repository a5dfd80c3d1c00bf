// Latency, errors on a route, and a sidecar with no session.
import type { RouteFault } from "../../../specs/scenario.ts";
import { sleep, systemClock } from "../../core/clock.ts";
import type { Request } from "../../core/exchange.ts";
import type { Core } from "../../core/index.ts";
import { Refusal } from "../../core/refusal.ts";
import { matchesGlob } from "../../scenario/match.ts";
import type { Behaviour } from "../behaviour.ts";
import type { FaultsInForce } from "./in-force.ts";

const NEEDS_SESSION = /^GET \/state(\/|$)|^POST \/(tools|conversation)\//;

export function requestFaults(faults: FaultsInForce, { router }: Core): Behaviour {
  function refuseIfFaulty({ method, path }: Request): void {
    const { errors = [], noSession } = faults.now;
    const route = `${method} ${path}`;
    const fault = errors.find((error) => matchesGlob(error.route, /^[A-Z]/.test(error.route) ? route : path));
    if (fault) {
      if (fault.times !== undefined) faults.set({ ...faults.now, errors: afterOneUse(errors, fault) });
      throw new Refusal(fault.code ?? "internal", fault.message ?? "The mock was told to fail here", fault.status);
    }
    if (noSession && NEEDS_SESSION.test(route)) throw new Refusal("no_context", "There is no active session");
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

function afterOneUse(errors: RouteFault[], used: RouteFault): RouteFault[] | undefined {
  const left = errors
    .map((error) => (error === used ? { ...error, times: (error.times ?? 1) - 1 } : error))
    .filter(({ times }) => times !== 0);
  return left.length > 0 ? left : undefined;
}
