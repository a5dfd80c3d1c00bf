import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { eachInTurn } from "../../runner/outcomes.ts";
import { named } from "../http/event-stream.ts";
import { Reply } from "../http/exchange.ts";
import { expectShape, expectThat, relying } from "../steps/expect.ts";
import { fileStays, gracefulStop, graceMs, launcherOf, started, terminate } from "../steps/lifecycle.ts";
import { unique } from "../steps/sidecar.ts";
import { type Check, lifecycleCheck } from "./check.ts";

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
    const { callOutcomes, notBegun } = await gracefulStop(s);
    await eachInTurn(callOutcomes, async ({ what, outcome }) => {
      expectThat(outcome, `${graceMs(s)} ms after SIGTERM, ${what} had not ended.`, { scope: what });
      const message = `The stop cut short ${what}, which was answered as a success.`;
      if (outcome instanceof Reply) expectThat(!outcome.succeeded, message, { shown: [outcome], scope: what });
    });
    if (notBegun) throw relying(["cancel.{executing,authorizing}"], notBegun);
  }),
  lifecycleCheck("shutdown.exits", ["signals"], async (s) => {
    const message = `${graceMs(s)} ms after SIGTERM, the process was still running.`;
    const actual =
      "it may be waiting for a stream, a client that does not read, an unused connection, a half-sent request or a call";
    const reliesOn = ["shutdown.ends-streams", "shutdown.ends-calls"];
    expectThat((await gracefulStop(s)).exited, message, { actual, reliesOn, allowedMs: graceMs(s) });
  }),
  lifecycleCheck("shutdown.removes-file", ["signals"], async (s) => {
    const { fileLeft, launch, exited } = await gracefulStop(s);
    const reliesOn = exited ? [] : ["shutdown.exits"];
    expectThat(!fileLeft, `After SIGTERM, ${launch.discovery.path} was still there.`, { reliesOn });
    await terminate(s, await started(launcherOf(s).restart()));
    const message = `After SIGTERM with no client connected, ${launch.discovery.path} was still there.`;
    expectThat(!(await fileStays(s)), message);
  }),
  lifecycleCheck("shutdown.keeps-foreign-file", ["signals"], async (s) => {
    const launch = await started(launcherOf(s).restart());
    const { path, fields } = launch.discovery;
    const takenOver = JSON.stringify({ ...fields, ownerToken: unique("another-owner") });
    writeFileSync(path, takenOver);
    await terminate(s, launch);
    expectThat(existsSync(path), "The sidecar removed a discovery file that had another ownerToken.");
    expectThat(
      readFileSync(path, "utf8") === takenOver,
      "The sidecar changed a discovery file that had another ownerToken.",
    );
  }),
];
