import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { lock } from "proper-lockfile";
import { type Report, SIDECAR_PROFILES } from "../../specs/report.ts";
import { SIDECAR_REQUIREMENTS } from "../../specs/requirements/index.ts";
import { UserError } from "../../specs/user-error.ts";
import { ALLOWED } from "../runner/allowances.ts";
import { runSuite } from "../runner/run.ts";
import type { Plan, Round } from "../runner/suite.ts";
import type { Transport } from "../runner/transport.ts";
import { Launcher } from "./launcher.ts";
import { probesOf, type SidecarOptions } from "./run/options.ts";
import { planFor } from "./run/plan.ts";
import { resolveTarget, type Target } from "./target.ts";

/** The machine has no port, file or memory left for one more connection. */
const SHORTAGES = ["EADDRNOTAVAIL", "EADDRINUSE", "EMFILE", "ENFILE", "ENOBUFS", "ENOMEM"];

/** Tests a sidecar and gives the report. It prints nothing, and rejects with a `UserError` when it cannot test. */
export async function checkSidecar(options: SidecarOptions = {}): Promise<Report> {
  refuseConflicts(options);
  const { require: required = [], start } = options;
  const suite = { requirements: SIDECAR_REQUIREMENTS, required, startsAnew: start !== undefined };
  const cannotGoOn = new AbortController();
  const signal = AbortSignal.any([cannotGoOn.signal, options.signal ?? []].flat());
  return runSuite({ ...suite, plan: (round) => reachAndPlan(options, round, cannotGoOn) }, { ...options, signal });
}

async function reachAndPlan(options: SidecarOptions, given: Round, cannotGoOn: AbortController): Promise<Plan> {
  const found = options.start === undefined ? resolveTarget(options.target, options) : undefined;
  const transport = endingOnShortage(given.transport, found?.origin ?? "http://127.0.0.1", cannotGoOn);
  const round = { ...given, transport };
  for (const { args } of probesOf(options)) round.secrets.addValuesOf(args);
  const launcher = options.start === undefined ? undefined : await launcherFor(options.start, options, round);
  const target = launcher ? await launcher.ready(await launcher.start()) : (found as Target);
  if (target.token) round.secrets.add(target.token);
  round.afterwards(await takeTurn(`the sidecar at ${target.origin}`, round, options));
  return planFor(target, launcher, options, round);
}

/** A shortage is the whole machine's, whichever request meets it. Other hosts are tried to see them fail. */
function endingOnShortage(transport: Transport, origin: string, run: AbortController): Transport {
  const connect = (host: string, port: number) =>
    transport.connect(host, port).on("error", ({ code = "" }: NodeJS.ErrnoException) => {
      if (!SHORTAGES.includes(code) || ![host, `[${host}]`].includes(new URL(origin).hostname)) return;
      const message = `This machine could not open a connection to ${host}:${port} (${code}), which is no fault of the sidecar's.`;
      run.abort(new UserError(message, "It is out of ports or open files. Run again when it has less load."));
    });
  return { ...transport, connect };
}

async function launcherFor(command: string, options: SidecarOptions, round: Round): Promise<Launcher> {
  const { timeoutMs = ALLOWED.timeout, startTimeoutMs = ALLOWED.start } = options;
  const cwd = resolve(options.cwd ?? ".");
  const launcher = new Launcher({ ...round, command, cwd, timeoutMs, startTimeoutMs });
  round.afterwards(await takeTurn(`the folder ${realpathSync(cwd)}`, round, options));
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
  const known: string[] = [...SIDECAR_PROFILES, ...SIDECAR_REQUIREMENTS.map(({ id }) => id)];
  const unknown = require.find((name) => !known.includes(name));
  if (unknown) {
    const hint = `The profiles are ${SIDECAR_PROFILES.join(", ")}. "ucl-conformance list" shows the checks.`;
    throw new UserError(`--require ${unknown} is no profile and no check.`, hint);
  }
}

const LONGEST_WAIT_MS = 15 * 60_000;
/** A run keeps its lock fresh. One that was killed outright leaves a lock that lapses after this long. */
const STALE_MS = 10_000;

/**
 * Waits until no other run of this machine uses the sidecar or folder, and gives the way to let the next one in. Two
 * runs would take each other's slots and change each other's state, and then blame the sidecar.
 */
async function takeTurn(what: string, { time, signal }: Round, { onWait }: SidecarOptions) {
  const path = join(tmpdir(), `ucl-conformance-${createHash("sha256").update(what).digest("hex").slice(0, 16)}`);
  const elapsed = time.stopwatch();
  for (let tries = 0; elapsed() < LONGEST_WAIT_MS; tries++) {
    try {
      const release = await lock(path, { realpath: false, stale: STALE_MS, update: 2000, onCompromised() {} });
      return () => release().catch(() => {});
    } catch (error) {
      // A temporary folder that cannot be written is no reason to refuse a run.
      if (Object(error).code !== "ELOCKED") return async () => {};
    }
    if (tries === 0) onWait?.(`Another run is using ${what}. This one waits for it to end.`);
    await time.pause(200, signal);
  }
  throw new UserError(
    `Another run has been using ${what} for ${LONGEST_WAIT_MS / 60_000} minutes.`,
    "Stop that run, or give this one a sidecar of its own.",
  );
}
