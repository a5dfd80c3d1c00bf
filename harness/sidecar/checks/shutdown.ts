import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { eachInTurn, Violation } from "../../runner/outcomes.ts";
import { named } from "../http/event-stream.ts";
import { Reply } from "../http/exchange.ts";
import { expectShape, expectThat, relying } from "../steps/expect.ts";
import { gracefulStop, graceMs, LEFT_OPEN, launcherOf, started, stopWith, terminate } from "../steps/lifecycle.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { type Check, lifecycleCheck } from "./check.ts";

/** Tries nothing, and then each kind of thing by itself, on a new start. */
async function causeOfWaiting(s: Sidecar): Promise<{ cause: string; waitedMs: number } | undefined> {
  for (const kinds of [
    [],
    ...Object.keys(LEFT_OPEN)
      .reverse()
      .map((kind) => [kind]),
  ]) {
    const { exited, waitedMs } = await stopWith(s, await started(launcherOf(s).restart()), kinds);
    if (!exited) return { cause: kinds[0] ?? "nothing", waitedMs };
  }
}

export const SHUTDOWN_CHECKS: Check[] = [
  lifecycleCheck("shutdown.server-close", ["signals"], async (s) => {
    await eachInTurn((await gracefulStop(s)).streams, async (stream) => {
      const { route } = stream.head.request;
      const event = stream.events.find(named("server-close"));
      if (!event && route !== "GET /events") return;
      expectThat(event, "After SIGTERM, a stream got no server-close.", { shown: [stream] });
      expectShape("server-close", event.payload, "server-close", stream);
    });
  }),
  lifecycleCheck("shutdown.ends-streams", ["signals"], async (s) => {
    const { openStream } = await gracefulStop(s);
    expectThat(!openStream, "After SIGTERM, a stream stayed open.", { shown: openStream && [openStream] });
  }),
  lifecycleCheck("shutdown.ends-calls", ["signals", "wait", "log"], async (s) => {
    const { callOutcomes, notBegun, waitedMs } = await gracefulStop(s);
    await eachInTurn(callOutcomes, async ({ what, outcome }) => {
      expectThat(outcome, `${waitedMs} ms after SIGTERM, ${what} had not ended.`, { scope: what });
      const message = `The stop cut short ${what}, which was answered as a success.`;
      if (outcome instanceof Reply) expectThat(!outcome.succeeded, message, { shown: [outcome], scope: what });
    });
    if (notBegun) throw relying(["cancel.{executing,authorizing}"], notBegun);
  }),
  lifecycleCheck("shutdown.exits", ["signals"], async (s) => {
    const stop = await gracefulStop(s);
    if (stop.exited) return;
    const { cause, waitedMs } = (await causeOfWaiting(s)) ?? {
      ...stop,
      cause: "every kind of thing, though no one by itself,",
    };
    const reliesOn = ["shutdown.ends-streams", "shutdown.ends-calls"];
    const message = `${waitedMs} ms after SIGTERM with ${cause} open, the process was still running.`;
    throw new Violation(message, { reliesOn, allowedMs: graceMs(s) });
  }),
];

/** These stop the sidecar that the check before each has left running. */
export const IDLE_STOP_CHECK = lifecycleCheck("shutdown.removes-file", ["signals"], async (s) => {
  const { fileLeft, launch, exited } = await gracefulStop(s);
  const reliesOn = exited ? [] : ["shutdown.exits"];
  expectThat(!fileLeft, `After SIGTERM, ${launch.discovery.path} was still there.`, { reliesOn });
  const idle = await stopWith(s, await started(launcherOf(s).running()), []);
  expectThat(!idle.fileLeft, `After SIGTERM with no client connected, ${launch.discovery.path} was still there.`);
});

export const FOREIGN_FILE_CHECK = lifecycleCheck("shutdown.keeps-foreign-file", ["signals"], async (s) => {
  const launch = await started(launcherOf(s).running());
  const { path, fields } = launch.discovery;
  const takenOver = JSON.stringify({ ...fields, ownerToken: unique("another-owner") });
  writeFileSync(path, takenOver);
  const exited = await terminate(s, launch);
  const evidence = { reliesOn: ["shutdown.exits"], allowedMs: graceMs(s) };
  expectThat(exited, "With a file that had another ownerToken, the process did not exit on SIGTERM.", evidence);
  expectThat(existsSync(path), "The sidecar removed a discovery file that had another ownerToken.");
  expectThat(
    readFileSync(path, "utf8") === takenOver,
    "The sidecar changed a discovery file that had another ownerToken.",
  );
});
