import { writeFile } from "node:fs/promises";
import { showProgress, styleOf } from "../harness/report/progress.ts";
import { toText } from "../harness/report/terminal.ts";
import type { Progress, Report, Verdict } from "../specs/report.ts";
import type { ReportFlags } from "./report-flags.ts";

const EXIT_CODES: Record<Verdict, number> = { conforms: 0, fails: 1, incomplete: 3 };

/** Runs a command's checks, shows their progress, writes the reports and sets the exit code. */
export async function runAndReport(
  flags: ReportFlags,
  run: (onProgress: (progress: Progress) => void) => Promise<Report>,
): Promise<void> {
  const progress = showProgress(process.stdout, process.env);
  const report = await run(progress.on).finally(progress.end);
  process.stdout.write(`\n${toText(report, styleOf(process.stdout, process.env))}`);
  if (flags.json) await writeFile(flags.json, JSON.stringify(report, null, 2));
  process.exitCode = EXIT_CODES[report.verdict];
}
