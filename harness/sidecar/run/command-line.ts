import { resolve } from "node:path";
import type { CommandLine } from "../../runner/repeat.ts";
import type { Target } from "../target.ts";
import type { Probe, SidecarOptions } from "./options.ts";

/** The start command with no token in it. The shell that runs it puts the token back. */
function startWithoutToken(start: string, { token }: Target): string {
  return token && token.length >= 4 ? start.replaceAll(token, `$\{UCL_TOKEN}`) : start;
}

/** A probe's arguments may be secret, and the command is saved in reports. */
function probeFlag({ tool, args }: Probe) {
  return Object.keys(args).length === 0 ? tool : { variable: "UCL_PROBE" };
}

/** How to run some checks again as this run did. The token is left to `UCL_TOKEN` or the discovery file. */
export function commandLineFor(options: SidecarOptions, target: Target, only: string): CommandLine {
  const { start, probe, seed, slow, strict } = options;
  const subject = start
    ? ["--start", startWithoutToken(start, target), "--cwd", resolve(options.cwd ?? ".")]
    : [target.discovery?.path ?? target.origin];
  return {
    words: options.builtIn ? [] : subject,
    flags: {
      "start-timeout": options.startTimeoutMs,
      only,
      seed,
      probe: probe && probeFlag(probe),
      heartbeat: options.heartbeatMs,
      timeout: options.timeoutMs,
      slow,
      strict,
      "allow-remote": options.allowRemote,
    },
  };
}
