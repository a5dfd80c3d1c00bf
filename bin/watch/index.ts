// `--watch`: the gate on each save, with the checks that failed first.
import type { Command } from "commander";
import { headline } from "../../harness/report/grade.ts";
import { logLine } from "../../harness/report/log-text.ts";
import { type Screen, styleOf } from "../../harness/report/progress.ts";
import { resultLine } from "../../harness/report/terminal.ts";
import { failsRun } from "../../harness/report/verdict.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import type { SidecarOptions } from "../../harness/sidecar/run/options.ts";
import { plural } from "../../harness/text/words.ts";
import type { Report } from "../../specs/report.ts";
import { UserError } from "../../specs/user-error.ts";
import { couldNotTest } from "../output/could-not-test.ts";
import { reportFilesOf, STANDARD_OUTPUT } from "../output/report-files.ts";
import { runAndReport } from "../output/reporting.ts";
import { tokenHider } from "../output/tokens.ts";
import { type CheckFlags, onWait } from "../run/checks.ts";
import { untilInterrupted } from "../run/interruption.ts";
import { runOnEachSave, type WatchedRun } from "./each-save.ts";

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
  let failed: string[] = [];
  async function run({ signal, answered, ended }: WatchedRun): Promise<void> {
    const report = await runAndReport(flags, (options, screen) =>
      checkFailedFirst(failed, { ...options, target, onWait, signal }, screen, answered).finally(ended),
    );
    failed = failedIn(report);
  }
  const onError = (error: unknown) => couldNotTest(error, program);
  const reports = reportFilesOf(flags).map(({ path }) => path);
  const say = reports.includes(STANDARD_OUTPUT) ? console.error : console.log;
  await untilInterrupted((signal) => runOnEachSave(flags.cwd ?? ".", signal, { reports, run, onError, say }));
}
