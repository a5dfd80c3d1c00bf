import { chmod, writeFile } from "node:fs/promises";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import type { Launch } from "../launcher.ts";
import { expectThat, setUp } from "../steps/expect.ts";
import { launcherOf, reach, started, stopAndClear } from "../steps/lifecycle.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { type Check, lifecycleCheck } from "./check.ts";
import { FILE_RULES, shownFile } from "./discovery.ts";

async function expectNewOnEveryStart(s: Sidecar, field: "ownerToken" | "token"): Promise<void> {
  const launcher = launcherOf(s);
  if (launcher.launches.length < 2) await started(launcher.restart());
  const values = launcher.launches.map(({ discovery }) => discovery.fields[field]);
  await setUp(s.run.planned, "discovery.shape", async () =>
    expectThat(!values.includes(undefined), `A discovery file had no ${field}.`),
  );
  expectThat(new Set(values).size === values.length, `Two starts had the same ${field}.`);
}

async function brokenRules(s: Sidecar, launch: Launch): Promise<Map<string, Violation>> {
  const broken = new Map<string, Violation>();
  for (const [id, judge] of Object.entries(FILE_RULES)) {
    try {
      await judge(launch.discovery, reach(s, launch));
    } catch (error) {
      if (error instanceof Violation) broken.set(id, error);
      else if (!(error instanceof NotRun)) throw error;
    }
  }
  return broken;
}

export const RESTART_CHECKS: Check[] = [
  lifecycleCheck("restart.stale-file", [], async (s) => {
    const launcher = launcherOf(s);
    const first = await started(launcher.running());
    // What the first file breaks too is the finding of another check.
    const brokenBefore = await brokenRules(s, first);
    // The sidecar first, so that its parent reaps it and its pid is really free.
    first.tree.signal("SIGKILL", first.discovery.fields.pid);
    await first.tree.ends(300);
    const whole = first.discovery.text;
    for (const stale of [whole, whole.slice(0, whole.length >> 1)]) {
      await stopAndClear(launcher);
      await writeFile(launcher.path, stale);
      await chmod(launcher.path, 0o644);
      const launch = await started(launcher.start().then((published) => launcher.ready(published)));
      for (const [id, { message, evidence }] of await brokenRules(s, launch)) {
        if (brokenBefore.has(id)) continue;
        throw new Violation(`The file that replaced a stale one breaks ${id}. ${message}`, {
          shown: [shownFile(launch.discovery)],
          ...evidence,
        });
      }
    }
  }),
  lifecycleCheck("restart.owner-token", [], (s) => expectNewOnEveryStart(s, "ownerToken")),
  lifecycleCheck("restart.new-token", [], (s) => expectNewOnEveryStart(s, "token")),
];
