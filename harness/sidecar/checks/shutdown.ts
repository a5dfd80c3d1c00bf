import { existsSync, readFileSync, writeFileSync } from "node:fs";
import serverCloseSchema from "../../../specs/schemas/server-close.json" with { type: "json" };
import { validatorFor } from "../../../specs/validator.ts";
import { expectShape, expectThat } from "../steps/expect.ts";
import { fileStays, gracefulStop, graceMs, launcherOf, started, terminate } from "../steps/lifecycle.ts";
import { unique } from "../steps/sidecar.ts";
import { named } from "../wire/event-stream.ts";
import { Reply } from "../wire/reply.ts";
import type { Check, Need } from "./check.ts";

const validateServerClose = validatorFor(serverCloseSchema);

export function lifecycleCheck(id: string, needs: Need[], run: Check["run"]): Check {
  return {
    id,
    needs: ["start", ...needs],
    alone: true,
    extraMs: (s) => 12 * (launcherOf(s).launches[0]?.startMs ?? 0),
    run,
  };
}

export const SHUTDOWN_CHECKS: Check[] = [
  lifecycleCheck("shutdown.server-close", ["signals"], async (s) => {
    for (const stream of (await gracefulStop(s)).streams) {
      const event = stream.events.find(named("server-close"));
      expectThat(event, "After SIGTERM, a stream got no server-close.", { shown: [stream] });
      expectShape("server-close", event.payload, validateServerClose, stream);
    }
  }),
  lifecycleCheck("shutdown.ends-streams", ["signals"], async (s) => {
    const { openStream } = await gracefulStop(s);
    expectThat(!openStream, "After SIGTERM, a stream stayed open.", { shown: openStream && [openStream] });
  }),
  lifecycleCheck("shutdown.ends-calls", ["signals", "wait", "log"], async (s) => {
    const { callOutcome } = await gracefulStop(s);
    expectThat(callOutcome, `${graceMs(s)} ms after SIGTERM, a running call had not ended.`, { shown: [] });
    if (!(callOutcome instanceof Reply)) return;
    expectThat(!callOutcome.succeeded, "A call that the stop cut short was answered as a success.", {
      shown: [callOutcome],
    });
  }),
  lifecycleCheck("shutdown.exits", ["signals"], async (s) => {
    expectThat((await gracefulStop(s)).exited, `${graceMs(s)} ms after SIGTERM, the process was still running.`, {
      shown: [],
    });
  }),
  lifecycleCheck("shutdown.removes-file", ["signals"], async (s) => {
    const { fileLeft, launch } = await gracefulStop(s);
    expectThat(!fileLeft, `After SIGTERM, ${launch.discovery.path} was still there.`, { shown: [] });
    await terminate(s, await started(launcherOf(s).restart()));
    const message = `After SIGTERM with no client connected, ${launch.discovery.path} was still there.`;
    expectThat(!(await fileStays(s)), message, { shown: [] });
  }),
  lifecycleCheck("shutdown.keeps-foreign-file", ["signals"], async (s) => {
    const launch = await started(launcherOf(s).restart());
    const { path, fields } = launch.discovery;
    const takenOver = JSON.stringify({ ...fields, ownerToken: unique("another-owner") });
    writeFileSync(path, takenOver);
    await terminate(s, launch);
    expectThat(existsSync(path), "The sidecar removed a discovery file that had another ownerToken.", { shown: [] });
    expectThat(
      readFileSync(path, "utf8") === takenOver,
      "The sidecar changed a discovery file that had another ownerToken.",
      { shown: [] },
    );
  }),
];
