import { chmod, open, writeFile } from "node:fs/promises";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import type { Launch } from "../launcher.ts";
import { expectThat, setUp } from "../steps/expect.ts";
import { launcherOf, reach, started, stopAndClear } from "../steps/lifecycle.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { oncePerRun } from "../steps/sidecar.ts";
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

/** Starts over a file with this text and a wide mode, as a crash may leave it. */
async function startOver(s: Sidecar, stale: string) {
  const launcher = launcherOf(s);
  await stopAndClear(launcher);
  await writeFile(launcher.path, stale);
  await chmod(launcher.path, 0o644);
  // On Windows, a file that is open cannot be replaced.
  const oldFile = process.platform === "win32" ? undefined : await open(launcher.path);
  try {
    const launch = await started(launcher.start().then((published) => launcher.ready(published)));
    return { launch, broken: await brokenRules(s, launch), inPlace: (await oldFile?.readFile("utf8")) !== stale };
  } finally {
    await oldFile?.close();
  }
}

const afterCrash = oncePerRun(async (s) => {
  const first = await started(launcherOf(s).running());
  // What the first file breaks too is the finding of another check.
  const brokenBefore = await brokenRules(s, first);
  // The sidecar first, so that its parent reaps it and its pid is really free.
  first.tree.signal("SIGKILL", first.discovery.fields.pid);
  await first.tree.ends(300);
  // Longer than the file that replaces it.
  const stale = JSON.stringify({ ...first.discovery.fields, note: "from an earlier version".repeat(9) });
  return { ...(await startOver(s, stale)), brokenBefore, stale };
});

export const ATOMIC_CHECK = lifecycleCheck("discovery.atomic", ["signals"], async (s) => {
  const { inPlace } = await setUp(s.run.planned, "restart.stale-file", () => afterCrash(s));
  expectThat(!inPlace, "The new content was written into the old file.");
  const partial = launcherOf(s).launches.some(({ sawPartialFile }) => sawPartialFile);
  expectThat(!partial, "The file could be read before it was whole.");
});

export const RESTART_CHECKS: Check[] = [
  lifecycleCheck("restart.stale-file", [], async (s) => {
    const whole = await afterCrash(s);
    for (const isCut of [false, true]) {
      const { launch, broken } = isCut ? await startOver(s, whole.stale.slice(0, 150)) : whole;
      const [id, violation] = [...broken].find(([rule]) => !whole.brokenBefore.has(rule)) ?? [];
      const message = `The file that replaced a stale one breaks ${id}. ${violation?.message}`;
      expectThat(!violation, message, { shown: [shownFile(launch.discovery)], ...violation?.evidence });
    }
  }),
  lifecycleCheck("restart.owner-token", [], (s) => expectNewOnEveryStart(s, "ownerToken")),
  lifecycleCheck("restart.new-token", [], (s) => expectNewOnEveryStart(s, "token")),
];
