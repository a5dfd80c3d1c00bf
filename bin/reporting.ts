import { writeFile } from "node:fs/promises";
import { printable } from "../harness/text.ts";
import type { Progress, Report, Verdict } from "../specs/report.ts";
import type { ReportFlags } from "./report-flags.ts";

const EXIT_CODES: Record<Verdict, number> = { conforms: 0, fails: 1, incomplete: 3 };

/** Runs a command's checks, shows their progress, writes the reports and sets the exit code. */
export async function runAndReport(
  flags: ReportFlags,
  run: (onProgress: (progress: Progress) => void) => Promise<Report>,
): Promise<void> {
  const report = await run((progress) => {
    if (progress.type !== "check-ended") return;
    const { status, id, message = "" } = progress.result;
    console.log(`${status} ${id} ${printable(message)}`);
  });
  if (flags.json) await writeFile(flags.json, JSON.stringify(report, null, 2));
  console.log(report.verdict);
  process.exitCode = EXIT_CODES[report.verdict];
}
