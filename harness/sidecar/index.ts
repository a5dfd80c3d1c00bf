import { setMaxListeners } from "node:events";
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type Report, SIDECAR_PROFILES } from "../../specs/report.ts";
import { SIDECAR_REQUIREMENTS } from "../../specs/requirements/index.ts";
import { UserError } from "../../specs/user-error.ts";
import { runSuite } from "../runner/run.ts";
import type { Plan, Round } from "../runner/suite.ts";
import { Launcher } from "./launcher.ts";
import { takeTurn } from "./run/one-at-a-time.ts";
import { DEFAULT_START_TIMEOUT_MS, DEFAULT_TIMEOUT_MS, type SidecarOptions } from "./run/options.ts";
import { planFor } from "./run/plan.ts";
import { resolveTarget } from "./target.ts";
import { onShortage } from "./wire/connect.ts";

/** Tests a sidecar and gives the report. It prints nothing, and rejects with a `UserError` when it cannot test. */
export async function checkSidecar(options: SidecarOptions = {}): Promise<Report> {
  refuseConflicts(options);
  const suite = { requirements: SIDECAR_REQUIREMENTS, required: options.require ?? [] };
  const cannotGoOn = new AbortController();
  const run = { ...options, signal: AbortSignal.any([cannotGoOn.signal, options.signal ?? []].flat()) };
  // Every check that runs listens to it.
  setMaxListeners(0, run.signal);
  return runSuite({ ...suite, plan: (round) => reachAndPlan(run, round, cannotGoOn) }, run);
}

async function reachAndPlan(options: SidecarOptions, round: Round, cannotGoOn: AbortController): Promise<Plan> {
  const { secrets, afterwards } = round;
  const endOnShortage = (hostname: string) => afterwards(onShortage(hostname, (error) => cannotGoOn.abort(error)));
  endOnShortage("127.0.0.1");
  secrets.addValuesOf(options.probe?.args);
  const launcher = options.start === undefined ? undefined : await launcherFor(options.start, options, round);
  const target = launcher ? await launcher.ready(await launcher.start()) : resolveTarget(options.target, options);
  endOnShortage(new URL(target.origin).hostname);
  if (target.token) secrets.add(target.token);
  afterwards(await takeTurn(`the sidecar at ${target.origin}`, options));
  return planFor(target, launcher, options, round);
}

async function launcherFor(command: string, options: SidecarOptions, round: Round): Promise<Launcher> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, startTimeoutMs = DEFAULT_START_TIMEOUT_MS, signal } = options;
  const cwd = resolve(options.cwd ?? ".");
  const launcher = new Launcher({ command, cwd, timeoutMs, startTimeoutMs, secrets: round.secrets, signal });
  round.afterwards(await takeTurn(`the folder ${realpathSync(cwd)}`, options));
  round.afterwards(() => launcher.close());
  return launcher;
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
