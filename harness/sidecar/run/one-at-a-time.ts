// Two runs on one sidecar would take each other's slots and change each other's state, and then blame the sidecar.
import { createHash } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { UserError } from "../../../specs/user-error.ts";
import { stopwatch } from "../../runner/waiting.ts";
import type { SidecarOptions } from "./options.ts";

const LONGEST_WAIT_MS = 15 * 60_000;
/** A run keeps its lock fresh. One that was killed outright leaves a lock that lapses after this long. */
const STALE_MS = 10_000;

/** Waits until no other run of this machine uses the sidecar or folder. Gives the way to let the next one in. */
export async function takeTurn(what: string, { signal, onWait }: SidecarOptions): Promise<() => Promise<void>> {
  const path = join(tmpdir(), `ucl-conformance-${createHash("sha256").update(what).digest("hex").slice(0, 16)}`);
  const elapsed = stopwatch();
  for (let tries = 0; elapsed() < LONGEST_WAIT_MS; tries++) {
    try {
      const release = await lock(path, { realpath: false, stale: STALE_MS, update: 2000, onCompromised() {} });
      return () => release().catch(() => {});
    } catch (error) {
      // A temporary folder that cannot be written is no reason to refuse a run.
      if (Object(error).code !== "ELOCKED") return async () => {};
    }
    if (tries === 0) onWait?.(`Another run is using ${what}. This one waits for it to end.`);
    await pause(200, undefined, { signal });
  }
  throw new UserError(
    `Another run has been using ${what} for ${LONGEST_WAIT_MS / 60_000} minutes.`,
    "Stop that run, or give this one a sidecar of its own.",
  );
}
