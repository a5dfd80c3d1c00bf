// Latency, errors on a route, and a sidecar with no session.
import { setTimeout } from "node:timers/promises";
import type { Request } from "express";
import type { RouteFault } from "../../specs/scenario.ts";
import { matchesGlob } from "../match.ts";
import { type PartOverrides, Refusal } from "../sidecar.ts";
import type { World } from "../world.ts";

const NEEDS_SESSION = /^GET \/state(\/|$)|^POST \/(tools|conversation)\//;

export function requestFaultParts(world: World): PartOverrides {
  function refuseIfFaulty({ method, path }: Request): void {
    const { errors = [], noSession } = world.faults;
    const route = `${method} ${path}`;
    const fault = errors.find((error) => matchesGlob(error.route, /^[A-Z]/.test(error.route) ? route : path));
    if (fault) {
      if (fault.times !== undefined) world.setFaults({ ...world.faults, errors: afterOneUse(errors, fault) });
      throw new Refusal(fault.code ?? "internal", fault.message ?? "The mock was told to fail here", fault.status);
    }
    if (noSession && NEEDS_SESSION.test(route)) throw new Refusal("no_context", "There is no active session");
  }

  return {
    // Behind CORS and authentication, so that a page can read the error and a stranger cannot use it up.
    accept: (accept) => (req) => {
      const { latencyMs, errors, noSession } = world.faults;
      if (!latencyMs && !errors && !noSession) return accept(req);
      return (async () => {
        try {
          const body = await accept(req);
          refuseIfFaulty(req);
          return body;
        } finally {
          if (latencyMs) await setTimeout(latencyMs, undefined, { ref: false });
        }
      })();
    },
  };
}

function afterOneUse(errors: RouteFault[], used: RouteFault): RouteFault[] | undefined {
  const left = errors
    .map((error) => (error === used ? { ...error, times: (error.times ?? 1) - 1 } : error))
    .filter(({ times }) => times !== 0);
  return left.length > 0 ? left : undefined;
}
