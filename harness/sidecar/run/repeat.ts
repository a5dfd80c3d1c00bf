import { resolve } from "node:path";
import { DEFAULT_COMMAND, shellCommand } from "../../text/words.ts";
import type { SidecarOptions } from "../run/options.ts";
import type { Target } from "../target.ts";

/** The start command with no token in it. The shell that runs it puts the token back. */
function startWithoutToken(start: string, { token }: Target): string {
  return token && token.length >= 4 ? start.replaceAll(token, `$\{UCL_TOKEN}`) : start;
}

/** The command that runs some checks again as this run did. The token is left to `UCL_TOKEN` or the discovery file. */
export function repeatCommand(
  options: SidecarOptions & { seed: number },
  target: Target,
  ids: string[],
  strict: boolean,
): string {
  const { command = DEFAULT_COMMAND, start, probe } = options;
  const subject = start
    ? ["--start", startWithoutToken(start, target), "--cwd", resolve(options.cwd ?? ".")]
    : [target.discovery?.path ?? target.origin];
  const flags = {
    "--start-timeout": options.startTimeoutMs,
    "--only": ids.join(","),
    "--seed": options.seed,
    "--probe": probe && `${probe.tool}=${JSON.stringify(probe.args)}`,
    "--heartbeat": options.heartbeatMs,
    "--timeout": options.timeoutMs,
    "--slow": options.slow,
    "--strict": strict,
    "--allow-remote": options.allowRemote,
  };
  const words = Object.entries(flags).flatMap(([flag, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? [flag] : [flag, String(value)];
  });
  return shellCommand([...command, ...(options.builtIn ? [] : subject), ...words]);
}
