// `--watch`: the gate on each save, with the checks that failed first.
import { once } from "node:events";
import { relative, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Command } from "commander";
import { headline } from "../../harness/report/grade.ts";
import { logLine } from "../../harness/report/log-text.ts";
import { type Screen, styleOf } from "../../harness/report/progress.ts";
import { resultLine } from "../../harness/report/terminal.ts";
import { failsRun } from "../../harness/report/verdict.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import { StartFailure } from "../../harness/sidecar/launcher.ts";
import type { SidecarOptions } from "../../harness/sidecar/run/options.ts";
import { plural } from "../../harness/text/words.ts";
import type { Report } from "../../specs/report.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { couldNotTest } from "../output/could-not-test.ts";
import { reportFilesOf, STANDARD_OUTPUT } from "../output/report-files.ts";
import { runAndReport } from "../output/reporting.ts";
import { tokenHider } from "../output/tokens.ts";
import { type CheckFlags, onWait } from "../run/checks.ts";
import { untilInterrupted } from "../run/interruption.ts";
import { gitFiles, watchProject } from "./project.ts";
import { Saves } from "./saves.ts";

/** Saving several files at once gives one run, and so does an editor that empties a file before it writes it. */
const SETTLE_MS = 100;
/** The file system's clock may be this far behind ours. */
const COARSE_MS = 10;

const failedIn = ({ checks, strict }: Report) => checks.flatMap((check) => (failsRun(check, strict) ? check.id : []));

/** Runs those checks on a start of their own and says how they did, and then runs all. */
async function checkFailedFirst(failed: string[], given: SidecarOptions, screen: Screen, onStart: () => void) {
  // The first step of a run's progress comes when its sidecar has answered.
  const options: SidecarOptions = { ...given, onProgress: (step) => [onStart(), given.onProgress?.(step)] };
  if (failed.length === 0) return checkSidecar(options);
  screen.write(`First the ${plural(failed.length, "check")} that failed:\n`);
  const first = await checkSidecar({ ...options, only: failed, require: [], onProgress: onStart });
  for (const check of first.checks) {
    const said = check.status === "pass" ? "" : `  ${logLine(tokenHider()(headline(check)))}`;
    screen.write(`${resultLine(check, styleOf(screen, process.env))}${said}\n`);
  }
  screen.write("\n");
  const stillFails = failedIn(first).some((id) => !options.excusable?.includes(id));
  return options.bail && stillFails ? first : checkSidecar(options);
}

/** A run for each save, which cuts short the run before it. It ends once the last run has cleaned up. */
async function runOnEachSave(
  target: string | undefined,
  flags: CheckFlags,
  program: Command,
  interrupted: AbortSignal,
) {
  const cwd = resolve(flags.cwd ?? ".");
  const reports = reportFilesOf(flags).map(({ path }) => path);
  const say = reports.includes(STANDARD_OUTPUT) ? console.error : console.log;
  const saves = new Saves(new Set(await gitFiles(cwd)), new Set(reports.map((path) => resolve(path))));
  let failed: string[] = [];

  async function run(signal: AbortSignal, saved: string | undefined): Promise<void> {
    const answered = () => saves.answered(Date.now() - COARSE_MS);
    const ended = () => saves.end(Date.now(), signal.aborted);
    saves.begin(Date.now() - COARSE_MS);
    // A file that this goes to shows by it that it is the run's.
    say(logLine(saved ? `${saved} has changed.` : `Each save under ${cwd} starts a new run.`));
    try {
      const report = await runAndReport(flags, (options, screen) =>
        checkFailedFirst(failed, { ...options, target, onWait, signal }, screen, answered).finally(ended),
      );
      failed = failedIn(report);
    } catch (error) {
      ended();
      if (signal.aborted) return;
      // Before any save, another error is one in the command line.
      if (!(error instanceof StartFailure || (saved && error instanceof UserError))) throw error;
      await couldNotTest(error, program);
    }
  }

  let saving = new AbortController();
  const project = await watchProject(
    cwd,
    (change) => saves.isSave(change) && saving.abort(relative(cwd, change.path)),
    (error) => say(logLine(`Some files cannot be watched: ${messageOf(error)}`)),
  );
  try {
    for (let saved: string | undefined; !interrupted.aborted; saved = saving.signal.reason) {
      saving = new AbortController();
      const signal = AbortSignal.any([interrupted, saving.signal]);
      await run(signal, saved);
      await project.askGit();
      if (!signal.aborted) {
        const own = [...saves.struckOut].map((path) => relative(cwd, path)).join(", ");
        if (own)
          say(`\n${logLine(own)} kept changing, and was taken for the run's own. If it is yours, save it again.`);
        say("\nWatching for changes. Ctrl-C ends it.\n");
        await once(signal, "abort");
      }
      await pause(SETTLE_MS);
    }
  } finally {
    await project.close();
  }
}

export async function watchChecks(target: string | undefined, flags: CheckFlags, program: Command): Promise<void> {
  if (flags.start === undefined) {
    throw new UserError("--watch goes with --start.", "Each save needs a new start of the sidecar.");
  }
  // npm runs a command in a shell, which dies of a signal without passing it on.
  const parent = process.ppid;
  if (process.env.npm_command) {
    const looking = setInterval(() => {
      if (process.ppid === parent) return;
      clearInterval(looking);
      process.kill(process.pid, "SIGHUP");
    }, 500).unref();
  }
  await untilInterrupted((interrupted) => runOnEachSave(target, flags, program, interrupted));
}
