// Where the subjects run: on this machine, unless a test puts them in memory.
import type { Server } from "node:http";
import { connect, type Socket } from "node:net";
import { systemClock } from "../../mock-server/core/clock.ts";

export const world = {
  clock: systemClock,
  /** Is given each server before it listens. */
  host: (server: Server): Server => server,
  connect: (host: string, port: number): Socket => connect({ host, port, noDelay: true }),
};

/** The returned function calls it off. */
export const later = (ms: number, action: () => unknown) => world.clock.after(ms, action);

export const pause = (ms: number) => new Promise<void>((resolve) => later(ms, resolve));

/** The returned function stops it. */
export function every(ms: number, action: () => unknown): () => void {
  const tick = () => {
    stop = later(ms, tick);
    action();
  };
  let stop = later(ms, tick);
  return () => stop();
}
