import type { Progress, SidecarProfile } from "../../../specs/report.ts";
import type { Filter } from "../../runner/selection.ts";
import type { Probe } from "../steps/sidecar.ts";
import type { TargetOptions } from "../target.ts";

export const DEFAULT_TIMEOUT_MS = 5000;
export const DEFAULT_START_TIMEOUT_MS = 20_000;

/** The flags of a test run, as the library takes them. */
export interface SidecarOptions extends TargetOptions, Filter {
  /** A URL, `HOST:PORT`, a discovery file or a project folder. By default the current folder. */
  target?: string;
  /** A shell command that starts the sidecar, in place of `target`. */
  start?: string;
  /** Where `start` runs. */
  cwd?: string;
  startTimeoutMs?: number;
  /** Profiles without which the verdict is `incomplete`. */
  require?: readonly SidecarProfile[];
  strict?: boolean;
  seed?: number;
  probe?: Probe;
  /** What the sidecar's heartbeat is set to. */
  heartbeatMs?: number;
  slow?: boolean;
  /** How long one reply or event may take. */
  timeoutMs?: number;
  onProgress?(progress: Progress): void;
  /** Aborting it ends the run, cleans up, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The words that run the CLI, for the commands that repeat a failure. */
  command?: readonly string[];
  /** For a sidecar that `command` finds by itself, as `demo` does: what the report calls it. */
  builtIn?: string;
}
