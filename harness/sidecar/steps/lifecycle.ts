import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { eachAtOnce, orError, Violation } from "../../runner/outcomes.ts";
import type { HttpOptions } from "../http/client.ts";
import { type Launch, type Launcher, StartFailure } from "../launcher.ts";
import { hasFixtures } from "./calls.ts";
import { CONVERSATION_EVENTS } from "./conversation.ts";
import { fromNow, settle } from "./events.ts";
import { backUp } from "./flood.ts";
import { held, running } from "./in-flight.ts";
import { EVENTS, HEALTH, halfSend } from "./routes.ts";
import { oncePerRun, type Sidecar } from "./sidecar.ts";

export function launcherOf(s: Sidecar): Launcher {
  if (!s.run.launcher) throw new Error("a lifecycle check ran without --start");
  return s.run.launcher;
}

/** The command has started once already, so failing to start again is the sidecar's fault. */
export async function started(starting: Promise<Launch>): Promise<Launch> {
  const launch = await orError(StartFailure, starting);
  if (launch instanceof StartFailure) throw new Violation(launch.message, { cause: "does not start again" });
  return launch;
}

/** The same check's view of a sidecar that has been started anew. */
export function reach(s: Sidecar, { origin, token }: Launch, options?: Partial<HttpOptions>): Sidecar {
  return s.with({ origin, credential: { ...s.options.credential, token }, keepAlive: false, ...options });
}

/** Clears the way for a start, and gives the text of a file that the last sidecar could have left. */
export async function stopAndClear(launcher: Launcher): Promise<string> {
  await launcher.clear();
  await mkdir(dirname(launcher.path), { recursive: true, mode: 0o700 });
  return launcher.launches.at(-1)?.discovery.text ?? "";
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

/** Opens one of every kind of thing that a stop may wait for. */
async function openEverything(s: Sidecar) {
  if (hasFixtures(s, "emit") && s.run.standingOf("events.stalled-reader") !== "broken") await backUp(s);
  const resumed = { ...EVENTS, headers: { "last-event-id": "0" }, ...fromNow(s) };
  const requests = [EVENTS, resumed, ...(s.run.hasConversation ? [CONVERSATION_EVENTS] : [])];
  const streams = await Promise.all(requests.map((request) => s.stream(request, { light: true })));
  // With no replay under way, the outcome does not depend on what earlier checks left in the log.
  await eachAtOnce(streams, (stream) => settle(s, stream));
  const ms = 4 * graceMs(s);
  // A call that does not begin keeps only the check of calls from judging.
  const inFlight = await Promise.all([
    hasFixtures(s, "wait", "log") && orError(Violation, running(s, { ms })),
    hasFixtures(s, "held", "log") && orError(Violation, held(s, ms)),
  ]);
  await s.raw("");
  await halfSend(s);
  await s.send(HEALTH, s.connections.fresh());
  const [executing, authorizing] = inFlight.map((one) => (one && "call" in one ? one.call : undefined));
  const notBegun = inFlight.find((one) => one instanceof Violation);
  return { streams, notBegun, calls: { "a running call": executing, "a call in authorization": authorizing } };
}

/** One SIGTERM with every kind of thing open, and what came of it. */
export const gracefulStop = oncePerRun(async (s) => {
  const launcher = launcherOf(s);
  // A sidecar that an earlier check has worn out would not let everything be opened.
  const worn = ["events.frees-streams", "http.stays-up"].some((id) => s.run.standingOf(id) === "broken");
  const launch = await started(worn ? launcher.restart() : launcher.running());
  const { streams, calls, notBegun } = await openEverything(reach(s, launch, { refusalsMs: 200 }));
  const exited = await terminate(s, launch);
  const allEnded = () =>
    streams.every(({ ended }) => ended) && Object.values(calls).every((call) => !call || call.outcome);
  // What the process wrote before it went may still be on its way.
  await s.poll(allEnded, Boolean, exited ? s.allowed("prompt") : 0);
  const fileLeft = await fileStays(s);
  const callOutcomes = Object.entries(calls).flatMap(([what, call]) => (call ? { what, outcome: call.outcome } : []));
  return { launch, streams, openStream: streams.find(({ ended }) => !ended), callOutcomes, notBegun, exited, fileLeft };
});
