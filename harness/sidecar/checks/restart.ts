import { chmod, mkdir, mkdtemp, open, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { NoReply, NotRun, show, Violation } from "../../runner/outcomes.ts";
import { orError } from "../../runner/waiting.ts";
import { type Launch, type Launcher, StartFailure } from "../launcher.ts";
import { expectThat, isError } from "../steps/expect.ts";
import { launcherOf, reach, started } from "../steps/lifecycle.ts";
import { CANCEL_NOTHING, carriersOf, EVENTS, HEALTH, withNoToken, withToken } from "../steps/routes.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import type { Check } from "./check.ts";
import { FILE_RULES, shownFile } from "./discovery.ts";
import { lifecycleCheck } from "./shutdown.ts";

/** Clears the way for a start, and gives the text of a file that the last sidecar could have left. */
async function stopAndClear(launcher: Launcher): Promise<string> {
  await launcher.clear();
  await mkdir(dirname(launcher.path), { recursive: true, mode: 0o700 });
  return launcher.launches.at(-1)?.discovery.text ?? "";
}

async function expectNewOnEveryStart(s: Sidecar, field: "ownerToken" | "token"): Promise<void> {
  const launcher = launcherOf(s);
  if (launcher.launches.length < 2) await started(launcher.restart());
  const values = launcher.launches.map(({ discovery }) => show(discovery.fields[field]));
  expectThat(new Set(values).size === values.length, `Two of ${values.length} starts had the same ${field}.`, {
    shown: [],
  });
}

function askRoutes(s: Sidecar, launch: Launch) {
  const note = "as soon as the file had appeared";
  return Promise.all(
    ["/health", "/tools", "/state"].map((path) => orError(NoReply, reach(s, launch).get(path, { note }))),
  );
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
  lifecycleCheck("discovery.atomic", ["signals"], async (s) => {
    const launcher = launcherOf(s);
    const stale = await stopAndClear(launcher);
    await writeFile(launcher.path, stale, { mode: 0o600 });
    const oldFile = await open(launcher.path);
    s.afterwards(() => oldFile.close());
    const launch = await orError(StartFailure, launcher.start());
    if (launch instanceof StartFailure)
      throw new NotRun("It needs a stale file to be replaced: see restart.stale-file.");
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
  lifecycleCheck("auth.token-not-logged", [], async (s) => {
    const launcher = launcherOf(s);
    const sidecar = reach(s, await started(launcher.running()));
    for (const request of [HEALTH, EVENTS, CANCEL_NOTHING, { ...HEALTH, path: "/no-such-route" }]) {
      for (const carrier of carriersOf(request)) await sidecar.send(withToken(request, carrier, sidecar.token));
      await sidecar.send(withNoToken(request));
    }
    // A program may hold its output back until it exits.
    await launcher.stop();
    for (const { tree, token } of launcher.launches) {
      const line = tree.output
        .split("\n")
        .find((text) => text.includes(token) || text.includes(encodeURIComponent(token)));
      expectThat(!line, "The sidecar printed its token.", { actual: line?.slice(0, 2000), shown: [] });
    }
  }),
  lifecycleCheck("restart.owner-token", [], (s) => expectNewOnEveryStart(s, "ownerToken")),
  lifecycleCheck("restart.new-token", [], (s) => expectNewOnEveryStart(s, "token")),
];
