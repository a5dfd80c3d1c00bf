// The checks that stop and start the sidecar.

import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { chmod, mkdir, mkdtemp, open, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { eachInTurn, NoReply, NotRun, orError, Violation } from "../../runner/outcomes.ts";
import { named } from "../http/event-stream.ts";
import { Reply } from "../http/exchange.ts";
import { type Launch, type Launcher, StartFailure } from "../launcher.ts";
import { expectShape, expectThat, isError, relying, setUp } from "../steps/expect.ts";
import {
  causeOfWaiting,
  gracefulStop,
  graceMs,
  launcherOf,
  reach,
  started,
  stopWith,
  terminate,
} from "../steps/lifecycle.ts";
import { oncePerRun, type Sidecar, unique } from "../steps/sidecar.ts";
import { type Check, lifecycleCheck } from "./check.ts";
import { FILE_RULES, shownFile } from "./discovery.ts";

/** Three connections fit in any listen queue, so here a refusal is final. */
function askRoutes(s: Sidecar, launch: Launch) {
  const note = "as soon as the file had appeared";
  const ask = (path: string) => orError(NoReply, reach(s, launch, { refusalsMs: 0 }).get(path, { note }));
  return Promise.all(["/health", "/tools", "/state"].map(ask));
}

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
    const judging = async () => judge(launch.discovery, reach(s, launch));
    const outcome = await orError(NotRun, orError(Violation, judging()));
    if (outcome instanceof Violation) broken.set(id, outcome);
  }
  return broken;
}

/** Clears the way for a start, and gives the text of a file that the last sidecar could have left. */
async function stopAndClear(launcher: Launcher): Promise<string> {
  await launcher.clear();
  await mkdir(dirname(launcher.path), { recursive: true, mode: 0o700 });
  return launcher.launches.at(-1)?.discovery.text ?? "";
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

/** In the order in which they run: each begins with the sidecar that the one before has left. */
export const LIFECYCLE_CHECKS: Check[] = [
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
    const together = { ...stop, cause: "every kind of thing, though no one by itself," };
    const { cause, waitedMs } = (await causeOfWaiting(s)) ?? together;
    const reliesOn = ["shutdown.ends-streams", "shutdown.ends-calls"];
    const message = `${waitedMs} ms after SIGTERM with ${cause} open, the process was still running.`;
    throw new Violation(message, { reliesOn, allowedMs: graceMs(s) });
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
  lifecycleCheck("discovery.atomic", ["signals"], async (s) => {
    const { inPlace } = await setUp(s.run.planned, "restart.stale-file", () => afterCrash(s));
    expectThat(!inPlace, "The new content was written into the old file.");
    const partial = launcherOf(s).launches.some(({ sawPartialFile }) => sawPartialFile);
    expectThat(!partial, "The file could be read before it was whole.");
  }),
  lifecycleCheck("shutdown.keeps-foreign-file", ["signals"], async (s) => {
    const launch = await started(launcherOf(s).running());
    const { path, fields } = launch.discovery;
    const takenOver = JSON.stringify({ ...fields, ownerToken: unique("another-owner") });
    writeFileSync(path, takenOver);
    const exited = await terminate(s, launch);
    const evidence = { reliesOn: ["shutdown.exits"], allowedMs: graceMs(s) };
    expectThat(exited, "With a file that had another ownerToken, the process did not exit on SIGTERM.", evidence);
    expectThat(existsSync(path), "The sidecar removed a discovery file that had another ownerToken.");
    const isUnchanged = readFileSync(path, "utf8") === takenOver;
    expectThat(isUnchanged, "The sidecar changed a discovery file that had another ownerToken.");
  }),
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
  lifecycleCheck("shutdown.removes-file", ["signals"], async (s) => {
    const { fileLeft, launch, exited } = await gracefulStop(s);
    const reliesOn = exited ? [] : ["shutdown.exits"];
    expectThat(!fileLeft, `After SIGTERM, ${launch.discovery.path} was still there.`, { reliesOn });
    const idle = await stopWith(s, await started(launcherOf(s).running()), []);
    expectThat(!idle.fileLeft, `After SIGTERM with no client connected, ${launch.discovery.path} was still there.`);
  }),
  lifecycleCheck("discovery.symlink", ["signals"], async (s) => {
    const launcher = launcherOf(s);
    const stale = await stopAndClear(launcher);
    const folder = await mkdtemp(join(tmpdir(), "ucl-conformance-"));
    // Only a sidecar that has put a file in the link's place is left running for the next check.
    const unlink = async () => lstatSync(launcher.path, { throwIfNoEntry: false })?.isFile() || launcher.clear();
    s.afterwards(() => unlink().finally(() => rm(folder, { recursive: true, force: true })));
    const bystander = join(folder, "bystander.json");
    // First a link to nothing, which some calls take for no file at all.
    for (const content of [undefined, stale]) {
      await stopAndClear(launcher);
      if (content) await writeFile(bystander, content);
      await symlink(bystander, launcher.path);
      await orError(StartFailure, launcher.start(3 * (launcher.launches[0]?.startMs ?? 0) + 2000));
      const untouched = (await readFile(bystander, "utf8").catch(() => undefined)) === content;
      expectThat(untouched, "The sidecar wrote through a symbolic link, into the file that it points to.");
    }
  }),
];
