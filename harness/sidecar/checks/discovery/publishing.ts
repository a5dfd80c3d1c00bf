import { mkdtemp, open, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NoReply } from "../../../runner/outcomes.ts";
import { orError } from "../../../runner/waiting.ts";
import { type Launch, StartFailure } from "../../launcher.ts";
import { expectThat, isError, setUp } from "../../steps/expect.ts";
import { launcherOf, reach, started, stopAndClear } from "../../steps/lifecycle.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import { type Check, lifecycleCheck } from "../check.ts";

/** Three connections fit in any listen queue, so here a refusal is final. */
function askRoutes(s: Sidecar, launch: Launch) {
  const note = "as soon as the file had appeared";
  return Promise.all(
    ["/health", "/tools", "/state"].map((path) =>
      orError(NoReply, reach(s, launch, { refusalsMs: 0 }).get(path, { note })),
    ),
  );
}

/** `discovery.ready` comes last, since it leaves the sidecar running for the next check. */
export const PUBLISHING_CHECKS: Check[] = [
  lifecycleCheck("discovery.atomic", ["signals"], async (s) => {
    const launcher = launcherOf(s);
    const stale = await stopAndClear(launcher);
    await writeFile(launcher.path, stale, { mode: 0o600 });
    const oldFile = await open(launcher.path);
    s.afterwards(() => oldFile.close());
    const launch = await setUp(s.run.planned, "restart.stale-file", () => started(launcher.start()));
    await started(launcher.ready(launch));
    expectThat((await oldFile.readFile("utf8")) === stale, "The new content was written into the old file.", {
      shown: [],
    });
    const partial = launcher.launches.some(({ sawPartialFile }) => sawPartialFile);
    expectThat(!partial, "The file could be read before it was whole.", { shown: [] });
  }),
  lifecycleCheck("discovery.symlink", ["signals"], async (s) => {
    const launcher = launcherOf(s);
    const stale = await stopAndClear(launcher);
    const folder = await mkdtemp(join(tmpdir(), "ucl-conformance-"));
    s.afterwards(() => launcher.clear().finally(() => rm(folder, { recursive: true, force: true })));
    const bystander = join(folder, "bystander.json");
    await writeFile(bystander, stale);
    await symlink(bystander, launcher.path);
    await orError(StartFailure, launcher.start(3 * (launcher.launches[0]?.startMs ?? 0) + 2000));
    const untouched = (await readFile(bystander, "utf8").catch(() => undefined)) === stale;
    expectThat(untouched, "The sidecar wrote through a symbolic link, into the file that it points to.", { shown: [] });
  }),
  lifecycleCheck("discovery.ready", [], async (s) => {
    const launcher = launcherOf(s);
    await launcher.clear();
    const launch = await started(launcher.start());
    const atOnce = await askRoutes(s, launch);
    const later = await askRoutes(s, await started(launcher.ready(launch)));
    for (const [index, reply] of atOnce.entries()) {
      const control = later[index];
      if (control instanceof NoReply || !control?.succeeded) continue;
      if (reply instanceof NoReply) throw reply;
      expectThat(reply.succeeded || isError(reply, "no_context"), `${reply.request.label} answered ${reply.summary}.`, {
        shown: [reply],
      });
    }
  }),
];
