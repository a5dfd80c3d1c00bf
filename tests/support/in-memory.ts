import { vi } from "vitest";
import { world } from "../subjects/world.ts";
import { inFolder } from "./folders.ts";
import { memoryNetwork } from "./memory-network.ts";
import { VirtualClock } from "./virtual-clock.ts";

/**
 * Runs `use` with the subjects on virtual time and in memory, and gives it the options that put the harness there too.
 * The subjects have one world at a time, so tests that use this do not run side by side.
 */
export function inMemory(use) {
  const usual = { ...world };
  const clock = new VirtualClock();
  const transport = memoryNetwork(clock);
  return inFolder(async (folder) => {
    // Every worker has the same ports here, so the locks on them must not meet.
    vi.stubEnv("TMPDIR", folder);
    Object.assign(world, { clock, host: transport.host, connect: transport.connect });
    try {
      return await clock.run(use({ clock, transport }));
    } finally {
      Object.assign(world, usual);
      vi.unstubAllEnvs();
    }
  });
}
