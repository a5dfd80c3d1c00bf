import { resolve } from "node:path";
import type { SidecarProfile } from "../../../specs/report.ts";
import type { CommandLine } from "../../runner/results.ts";
import type { RunOptions } from "../../runner/suite.ts";
import type { Target, TargetOptions } from "../target.ts";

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
  /** Profiles, or single checks, without which the verdict is `incomplete`. */
  require?: readonly (SidecarProfile | `${string}.${string}`)[];
  probe?: Probe | readonly Probe[];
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

export const probesOf = ({ probe = [] }: SidecarOptions): Probe[] => [probe].flat();

/** The start command with no token in it. The shell that runs it puts the token back. */
function startWithoutToken(start: string, { token }: Target): string {
  return token && token.length >= 4 ? start.replaceAll(token, `$\{UCL_TOKEN}`) : start;
}

/** A probe's arguments may be secret, and the command is saved in reports. */
function probeFlag({ tool, args }: Probe, at: number) {
  return Object.keys(args).length === 0 ? tool : { variable: at === 0 ? "UCL_PROBE" : `UCL_PROBE_${at + 1}` };
}

/** How to run some checks again as this run did. The token is left to `UCL_TOKEN` or the discovery file. */
export function commandLineFor(options: SidecarOptions, target: Target, only: string): CommandLine {
  const { start, seed, slow, strict } = options;
  const subject = start
    ? ["--start", startWithoutToken(start, target), "--cwd", resolve(options.cwd ?? ".")]
    : [target.discovery?.path ?? target.origin];
  return {
    words: options.builtIn ? [] : subject,
    flags: {
      "start-timeout": options.startTimeoutMs,
      only: only || undefined,
      seed,
      probe: probesOf(options).map(probeFlag),
      heartbeat: options.heartbeatMs,
      timeout: options.timeoutMs,
      slow,
      strict,
      "allow-remote": options.allowRemote,
    },
  };
}
