import { appendFile } from "node:fs/promises";
import { logLine } from "../../harness/report/log-text.ts";
import { type Screen, showProgress, styleOf } from "../../harness/report/progress.ts";
import { toText } from "../../harness/report/terminal.ts";
import type { Progress, Report, Verdict } from "../../specs/report.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import type { ReportFlags } from "../commands/report-flags.ts";
import type { BaselineFile } from "./baseline-file.ts";
import { clearReports, reportFilesOf, STANDARD_OUTPUT, writeReports } from "./report-files.ts";

const EXIT_CODES: Record<Verdict, number> = { conforms: 0, fails: 1, incomplete: 3 };

async function baselineOf({ baseline, updateBaseline = false }: ReportFlags): Promise<BaselineFile> {
  if (baseline) return (await import("./baseline-file.ts")).openBaseline(baseline, updateBaseline);
  if (updateBaseline) throw new UserError("--update-baseline needs a file to update.", "Add --baseline FILE.");
  return { mark: (result) => result, settle: (report) => ({ report }) };
}

async function tellGitHub(report: Report, screen: Screen): Promise<void> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_ACTIONS === "true")
    screen.write((await import("../../harness/report/annotations.ts")).toAnnotations(report));
  if (!GITHUB_STEP_SUMMARY) return;
  const { toMarkdown } = await import("../../harness/report/markdown.ts");
  // Nobody asked for the summary, and a container may not reach it, so its loss does not cost the verdict.
  await appendFile(GITHUB_STEP_SUMMARY, `${toMarkdown(report)}\n`).catch((error) =>
    console.error(logLine(`The step summary was not written: ${messageOf(error)}`)),
  );
}

/**
 * Runs a command's checks, shows their progress, writes the reports and sets the exit code. All that can fail belongs
 * inside `run`, by which time the reports of earlier runs are gone.
 */
export async function runAndReport(
  flags: ReportFlags,
  run: (onProgress: (progress: Progress) => void) => Promise<Report>,
): Promise<void> {
  const files = reportFilesOf(flags);
  clearReports(files);
  const baseline = await baselineOf(flags);
  const screen = files.some(({ path }) => path === STANDARD_OUTPUT) ? process.stderr : process.stdout;

  const progress = showProgress(screen, process.env);
  const results = await run((event) =>
    progress.on(event.type === "check-ended" ? { ...event, result: baseline.mark(event.result) } : event),
  ).finally(progress.end);

  const { report, note } = baseline.settle(results);
  await tellGitHub(report, screen);
  if (note) screen.write(`\n${note}\n`);
  screen.write(`\n${toText(report, styleOf(screen, process.env))}`);
  await writeReports(files, report);
  process.exitCode = EXIT_CODES[report.verdict];
}
