import { type Screen, showProgress, styleOf } from "../../harness/report/progress.ts";
import { toText } from "../../harness/report/terminal.ts";
import type { RunOptions } from "../../harness/runner/suite.ts";
import type { Progress, Report, Verdict } from "../../specs/report.ts";
import { UserError } from "../../specs/user-error.ts";
import type { ReportFlags } from "../commands/report-flags.ts";
import { ownCommand } from "../run/own-command.ts";
import { print } from "./print.ts";
import { claimReports, reportFilesOf, STANDARD_OUTPUT, tellGitHub, writeReport } from "./report-files.ts";
import { hiddenIn, tokenHider } from "./tokens.ts";

const EXIT_CODES: Record<Verdict, number> = { conforms: 0, fails: 1, incomplete: 3 };

/** What the flags of a run have beside the library's options of the same names. */
export interface RunFlags extends ReportFlags, Pick<RunOptions, "bail"> {
  watch?: boolean;
  timeout?: number;
  startTimeout?: number;
  heartbeat?: number;
}

async function baselineOf({ baseline, updateBaseline = false, bail, watch }: RunFlags) {
  if (updateBaseline && (bail || watch)) {
    throw new UserError(
      `--update-baseline does not go with --${bail ? "bail" : "watch"}.`,
      "Update it in one whole run.",
    );
  }
  if (baseline) return (await import("./baseline-file.ts")).openBaseline(baseline, updateBaseline);
  if (updateBaseline) throw new UserError("--update-baseline needs a file to update.", "Add --baseline FILE.");
}

/**
 * Runs a command's checks, shows their progress, writes the reports and sets the exit code. All that can fail belongs
 * inside `run`, by which time the reports of earlier runs are gone. It gets the flags as the library takes them.
 */
export async function runAndReport<Flags extends RunFlags>(
  flags: Flags,
  run: (options: Flags & Pick<RunOptions, "onProgress" | "excusable" | "command">, screen: Screen) => Promise<Report>,
): Promise<Report> {
  const files = reportFilesOf(flags);
  await claimReports(files);
  const baseline = await baselineOf(flags);
  const screen = files.some(({ path }) => path === STANDARD_OUTPUT) ? process.stderr : process.stdout;
  const hide = tokenHider();

  const progress = showProgress(screen, process.env, flags.verbose);
  function onProgress(step: Progress): void {
    const event = hiddenIn(step, hide);
    progress.on(baseline && event.type === "check-ended" ? { ...event, result: baseline.mark(event.result) } : event);
  }
  const times = { timeoutMs: flags.timeout, startTimeoutMs: flags.startTimeout, heartbeatMs: flags.heartbeat };
  const options = { ...flags, ...times, command: ownCommand(), onProgress, excusable: baseline?.ids };
  const results = await run(options, screen).finally(progress.end);

  const hidden = hiddenIn(results, hide);
  const { report, note } = (await baseline?.settle(hidden)) ?? { report: hidden };
  await tellGitHub(report, screen, files);
  if (note) screen.write(`\n${note}\n`);
  const text = `\n${toText(report, { ...styleOf(screen, process.env), verbose: flags.verbose })}`;
  if (screen === process.stdout) print(text);
  else screen.write(text);
  // Standard output comes last: if a file cannot be written, it gets the report of that error instead.
  const filesFirst = files.toSorted((a, b) => Number(a.path === STANDARD_OUTPUT) - Number(b.path === STANDARD_OUTPUT));
  for (const file of filesFirst) await writeReport(file, report);
  process.exitCode = EXIT_CODES[report.verdict];
  return report;
}
