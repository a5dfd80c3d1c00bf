import type { SidecarProfile } from "../../../specs/report.ts";
import type { RunOptions } from "../../runner/suite.ts";
import type { TargetOptions } from "../target.ts";

export const DEFAULT_TIMEOUT_MS = 5000;
export const DEFAULT_START_TIMEOUT_MS = 20_000;

/** A call that the user has declared safe. */
export interface Probe {
  tool: string;
  args: Record<string, unknown>;
}

/** The flags of a test run, as the library takes them. */
export interface SidecarOptions extends TargetOptions, RunOptions {
  /** A URL, `HOST:PORT`, a discovery file or a project folder. By default the current folder. */
  target?: string;
  /** A shell command that starts the sidecar, in place of `target`. */
  start?: string;
  /** Where `start` runs. */
  cwd?: string;
  startTimeoutMs?: number;
  /** Profiles without which the verdict is `incomplete`. */
  require?: readonly SidecarProfile[];
  probe?: Probe;
  /** What the sidecar's heartbeat is set to. */
  heartbeatMs?: number;
  slow?: boolean;
  /** How long one reply or event may take. */
  timeoutMs?: number;
  /** Called if the run has to wait for another one on the same sidecar. */
  onWait?(message: string): void;
  /** For a sidecar that `command` finds by itself, as `demo` does: what the report calls it. */
  builtIn?: string;
}
