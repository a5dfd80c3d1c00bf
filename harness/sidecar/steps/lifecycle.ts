import { existsSync } from "node:fs";
import { eachAtOnce, NoReply, orError, Violation } from "../../runner/outcomes.ts";
import type { HttpOptions } from "../http/client.ts";
import { EventStream } from "../http/event-stream.ts";
import { type Launch, type Launcher, StartFailure } from "../launcher.ts";
import { halfSend } from "./by-hand.ts";
import { hasFixtures } from "./calls.ts";
import { fromNow, settle } from "./events.ts";
import { backUp } from "./flood.ts";
import { Call, held, reaching, running } from "./in-flight.ts";
import { IN_CONVERSATION, messageOfText } from "./messages.ts";
import { CONVERSATION_EVENTS, EVENTS, HEALTH } from "./rows.ts";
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

/** How long a graceful stop may take. */
export const graceMs = (s: Sidecar) => 2 * s.timeoutMs;

/** Sends SIGTERM, and tells whether the process then exits. */
export function terminate(s: Sidecar, { tree, discovery }: Launch): Promise<boolean> {
  return tree.ends(graceMs(s), tree.signal("SIGTERM", discovery.fields.pid));
}

export async function fileStays(s: Sidecar): Promise<boolean> {
  const isGone = () => !existsSync(launcherOf(s).path);
  return !(await s.poll(isGone, Boolean, 200));
}

/** Each kind of thing that a stop may wait for, and the way to leave one open. */
const LEFT_OPEN: Record<string, (s: Sidecar) => Promise<unknown>> = {
  "a client that does not read": async (s) =>
    hasFixtures(s, "emit") && s.run.standingOf("events.stalled-reader") !== "broken" && backUp(s),
  "a stream": async (s) => {
    const resumed = { ...EVENTS, headers: { "last-event-id": "0" }, ...fromNow(s) };
    const conversation = { ...CONVERSATION_EVENTS, ...fromNow(s.with(IN_CONVERSATION)) };
    const requests = [EVENTS, resumed, ...(s.run.hasConversation ? [conversation] : [])];
    const streams = await Promise.all(requests.map((request) => s.stream(request, { light: true })));
    // With no replay under way, the outcome does not depend on what earlier checks left in the log.
    await eachAtOnce(streams, (stream) => settle(s, stream));
    return streams;
  },
  // A call that does not begin keeps only the check of calls from judging.
  "a running call": async (s) => hasFixtures(s, "wait", "log") && orError(Violation, running(s, 4 * graceMs(s))),
  "a call in authorization": async (s) => hasFixtures(s, "held", "log") && orError(Violation, held(s, 4 * graceMs(s))),
  "a tool that ignores the abort": async (s) => {
    const stubborn = () => new Call(s, "wait", { ms: 4 * graceMs(s), ignoreAbort: true });
    // It need not end, so it is not given as a call.
    const begin = () => reaching(s, "started", stubborn).then(() => true);
    return hasFixtures(s, "wait", "log") && orError(Violation, begin());
  },
  "a reply that is being written": async (s) => s.run.takesMessages && orError(NoReply, s.send(messageOfText("Go on"))),
  "an unused connection": (s) => s.raw(""),
  "a half-sent request": halfSend,
  "an idle connection": (s) => s.send(HEALTH, s.connections.fresh()),
  "a stream whose client has just gone": (s) => s.send({ ...EVENTS, ...fromNow(s) }),
};

/** One SIGTERM with these kinds of thing open, and what came of it. */
export async function stopWith(s: Sidecar, launch: Launch, kinds: string[]) {
  const sidecar = reach(s, launch, { refusalsMs: 200 });
  const opened: [what: string, thing: unknown][] = [];
  for (const kind of kinds) opened.push([kind, await LEFT_OPEN[kind]?.(sidecar)]);
  const things = opened.flatMap(([, thing]) => thing);
  const streams = things.filter((thing) => thing instanceof EventStream);
  const calls = opened.flatMap(([what, call]) => (call instanceof Call ? { what, call } : []));
  const elapsed = s.time.stopwatch();
  const exited = await terminate(s, launch);
  const allEnded = () => streams.every(({ ended }) => ended) && calls.every(({ call }) => call.outcome);
  // What the process wrote before it went may still be on its way.
  await s.poll(allEnded, Boolean, exited ? s.allowed("prompt") : 0);
  return {
    ...{ launch, streams, exited, waitedMs: Math.round(elapsed()), fileLeft: await fileStays(s) },
    openStream: streams.find(({ ended }) => !ended),
    callOutcomes: calls.map(({ what, call }) => ({ what, outcome: call.outcome })),
    notBegun: things.find((thing) => thing instanceof Violation),
  };
}

/** The stop with everything open. */
export const gracefulStop = oncePerRun(async (s) => {
  const launcher = launcherOf(s);
  // A sidecar that an earlier check has worn out would not let everything be opened.
  const worn = ["events.frees-streams", "http.stays-up"].some((id) => s.run.standingOf(id) === "broken");
  return stopWith(s, await started(worn ? launcher.restart() : launcher.running()), Object.keys(LEFT_OPEN));
});

/** Tries nothing, and then each kind of thing by itself, on a new start. */
export async function causeOfWaiting(s: Sidecar): Promise<{ cause: string; waitedMs: number } | undefined> {
  const singly = Object.keys(LEFT_OPEN).map((kind) => [kind]);
  for (const kinds of [[], ...singly.reverse()]) {
    const { exited, waitedMs } = await stopWith(s, await started(launcherOf(s).restart()), kinds);
    if (!exited) return { cause: kinds[0] ?? "nothing", waitedMs };
  }
}
