import { resolve } from "node:path";
import { type Report, SIDECAR_PROFILES } from "../../specs/report.ts";
import { SIDECAR_REQUIREMENTS } from "../../specs/requirements/index.ts";
import { UserError } from "../../specs/user-error.ts";
import { withVerdict } from "../report/verdict.ts";
import { Secrets } from "../runner/secrets.ts";
import { randomSeed, select } from "../runner/selection.ts";
import { stopwatch } from "../runner/waiting.ts";
import { Launcher } from "./launcher.ts";
import { judge } from "./run/judge.ts";
import { DEFAULT_START_TIMEOUT_MS, DEFAULT_TIMEOUT_MS, type SidecarOptions } from "./run/options.ts";
import { resolveTarget } from "./target.ts";

/** Tests a sidecar and gives the report. It prints nothing, and rejects with a `UserError` when it cannot test. */
export async function checkSidecar(options: SidecarOptions = {}): Promise<Report> {
  const { seed = randomSeed(), strict = false, start, signal } = options;
  const elapsed = stopwatch();
  const selected = select(SIDECAR_REQUIREMENTS, options);
  refuseConflicts(options);
  signal?.throwIfAborted();
  const secrets = new Secrets();
  const launcher =
    start === undefined
      ? undefined
      : new Launcher({
          command: start,
          cwd: resolve(options.cwd ?? "."),
          timeoutMs: options.timeoutMs ?? DEFAULT_TIMEOUT_MS,
          startTimeoutMs: options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS,
          secrets,
          signal,
        });
  try {
    const target = launcher ? await launcher.ready(await launcher.start()) : resolveTarget(options.target, options);
    if (target.token) secrets.add(target.token);
    const findings = await judge({ options: { ...options, seed }, selected, target, launcher, secrets });
    return withVerdict({ seed, durationMs: Math.round(elapsed()), strict, ...findings });
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof UserError) throw new UserError(secrets.hide(error.message), error.hint);
    if (error instanceof Error)
      Object.assign(error, { message: secrets.hide(error.message), stack: secrets.hide(error.stack ?? "") });
    throw error;
  } finally {
    await launcher?.close();
  }
}

function refuseConflicts({ start, target, cwd, require = [] }: SidecarOptions): void {
  if (start !== undefined && target !== undefined) {
    throw new UserError(
      "Give a target or --start, not both.",
      "--start finds the sidecar through the discovery file in --cwd.",
    );
  }
  if (start?.trim() === "") throw new UserError("--start is empty.", "Give the command that starts the sidecar.");
  if (cwd !== undefined && start === undefined) {
    throw new UserError(
      "--cwd goes with --start.",
      "To test a sidecar that is running, give its folder as the target.",
    );
  }
  const unknown = require.find((profile) => !SIDECAR_PROFILES.includes(profile));
  if (unknown)
    throw new UserError(`--require ${unknown} is no profile.`, `The profiles are ${SIDECAR_PROFILES.join(", ")}.`);
}
