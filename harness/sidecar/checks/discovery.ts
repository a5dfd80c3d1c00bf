import { lstatSync } from "node:fs";
import { mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isAlive } from "../../../io/process-table.ts";
import { discoveryShapeProblems, discoveryUrlProblems } from "../../../specs/protocol/discovery.ts";
import { clip, HeldUp, NoReply, NotRun, orError, show } from "../../runner/outcomes.ts";
import { SHOWN_CHARACTERS } from "../http/limits.ts";
import { type Launch, StartFailure } from "../launcher.ts";
import { describeProblems, expectEqual, expectFields, expectThat, isError, relyingOn } from "../steps/expect.ts";
import { launcherOf, reach, started, stopAndClear } from "../steps/lifecycle.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import type { Discovery } from "../target.ts";
import { type Check, lifecycleCheck } from "./check.ts";

/** The file in the place of an exchange. */
export function shownFile({ path, text }: Discovery) {
  return { exchange: () => ({ request: `read ${path}`, response: clip(text, SHOWN_CHARACTERS) }) };
}

function expectPrivate(file: Discovery): void {
  if (process.platform === "win32") throw new NotRun("File modes can be judged only on POSIX.");
  expectEqual("The mode of the discovery file", `0${file.mode.toString(8)}`, "0600", shownFile(file));
}

/** What a discovery file must keep to, by the id of its check. */
export const FILE_RULES: Record<string, (file: Discovery, s: Sidecar) => void | Promise<void>> = {
  "discovery.shape": ({ fields }) => {
    const problems = discoveryShapeProblems(fields);
    expectThat(problems.length === 0, `In the discovery file, ${describeProblems(problems)}.`);
  },
  "discovery.urls": ({ fields }) => {
    const problems = discoveryUrlProblems(fields);
    expectThat(problems.length === 0, `In the discovery file, ${describeProblems(problems)}.`);
    const comparable = [typeof fields.port, typeof fields.token, typeof fields.url, typeof fields.eventsUrl].join();
    if (comparable !== "number,string,string,string")
      throw new HeldUp("discovery.shape", "The file lacks its port, its token or a URL.");
  },
  "discovery.mode": expectPrivate,
  "discovery.pid": ({ fields: { pid } }) => {
    expectThat(isAlive(pid), `The file's pid, ${show(pid)}, is no live process.`, { reliesOn: ["discovery.shape"] });
  },
  "discovery.session-id": async (file, s) => {
    const health = await s.get("/health");
    const { sessionId } = file.fields;
    await relyingOn(["discovery.shape", "health.shape"], () =>
      expectEqual("The file's sessionId", sessionId, expectFields(health).sessionId, shownFile(file), health),
    );
  },
};

export const FILE_CHECKS: Check[] = Object.entries(FILE_RULES).map(([id, judge]) => ({
  id,
  needs: ["discovery"],
  plain: true,
  async run(s) {
    if (!s.run.discovery) throw new Error(`${id} ran with no discovery file`);
    s.last = shownFile(s.run.discovery);
    await judge(s.run.discovery, s);
  },
}));

/** Three connections fit in any listen queue, so here a refusal is final. */
function askRoutes(s: Sidecar, launch: Launch) {
  const note = "as soon as the file had appeared";
  return Promise.all(
    ["/health", "/tools", "/state"].map((path) =>
      orError(NoReply, reach(s, launch, { refusalsMs: 0 }).get(path, { note })),
    ),
  );
}

export const SYMLINK_CHECK = lifecycleCheck("discovery.symlink", ["signals"], async (s) => {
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
});

export const READY_CHECK = lifecycleCheck("discovery.ready", [], async (s) => {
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
});
