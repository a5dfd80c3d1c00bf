import { existsSync } from "node:fs";
import { Violation } from "../../runner/outcomes.ts";
import { eachAtOnce, orError } from "../../runner/waiting.ts";
import { type Launch, type Launcher, StartFailure } from "../launcher.ts";
import { hasFixtures } from "./calls.ts";
import { resuming, settle } from "./events.ts";
import { running } from "./in-flight.ts";
import { oncePerRun, type Sidecar } from "./sidecar.ts";

export function launcherOf(s: Sidecar): Launcher {
  if (!s.run.launcher) throw new Error("a lifecycle check ran without --start");
  return s.run.launcher;
}

/** The command has started once already, so failing to start again is the sidecar's fault. */
export async function started(starting: Promise<Launch>): Promise<Launch> {
  const launch = await orError(StartFailure, starting);
  if (launch instanceof StartFailure) throw new Violation(launch.message, { shown: [], cause: "does not start again" });
  return launch;
}

export function reach(s: Sidecar, { origin, token }: Launch): Sidecar {
  return s.at(origin, token);
}

/** How long a graceful stop may take. */
export function graceMs(s: Sidecar): number {
  return 2 * s.timeoutMs;
}

/** Sends SIGTERM, and tells whether the process then exits. */
export function terminate(s: Sidecar, { tree, discovery }: Launch): Promise<boolean> {
  return tree.ends(graceMs(s), tree.signal("SIGTERM", discovery.fields.pid));
}

export function fileStays(s: Sidecar): Promise<boolean> {
  return s.poll(
    () => existsSync(launcherOf(s).path),
    (left) => !left,
    200,
  );
}

/** One SIGTERM with two streams open and a call running, and what came of it. */
export const gracefulStop = oncePerRun(async (s) => {
  const launcher = launcherOf(s);
  const launch = await started(launcher.running());
  const sidecar = reach(s, launch);
  const streams = [await sidecar.stream(), await sidecar.stream(resuming(0n))];
  // With no replay under way, the outcome does not depend on what earlier checks left in the log.
  await eachAtOnce(streams, (stream) => settle(s, stream));
  const call = hasFixtures(s, "wait", "log") ? (await running(sidecar, { ms: 4 * graceMs(s) })).call : undefined;
  await sidecar.get("/health");
  const exited = await terminate(s, launch);
  // What the process wrote before it went may still be on its way.
  await s.poll(() => streams.every(({ ended }) => ended) && (!call || !!call.outcome), Boolean, exited ? 1000 : 0);
  const fileLeft = await fileStays(s);
  return {
    launch,
    streams,
    openStream: streams.find(({ ended }) => !ended),
    callOutcome: call?.outcome,
    exited,
    fileLeft,
  };
});
