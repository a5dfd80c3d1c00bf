import { parseArgs } from "node:util";
import type { Command } from "commander";
import { errorReport } from "../../harness/report/verdict.ts";
import type { Report } from "../../specs/report.ts";
import { isPath } from "../commands/flags.ts";
import { REPORT_FORMATS } from "../commands/report-flags.ts";
import { tellGitHub } from "./github.ts";
import { checkTarget, type ReportFile, STANDARD_OUTPUT, writeReport } from "./report-files.ts";

/** The reports that a command line asks for, also one that the parser gave up on halfway. */
function reportFilesIn(args: string[], command: Command): ReportFile[] {
  const options = Object.fromEntries(
    command.options.map((option) => [option.name(), { type: option.required ? "string" : "boolean" } as const]),
  );
  const { values } = parseArgs({ args, options, strict: false });
  return REPORT_FORMATS.flatMap((format) => {
    const path = values[format];
    return typeof path === "string" && isPath(path) ? [{ format, path }] : [];
  });
}

/** Puts the cause of an exit 2 wherever the verdict would have gone, as far as that is safe and possible. */
export async function reportError(
  program: Command,
  args: string[],
  error: NonNullable<Report["error"]>,
): Promise<void> {
  const command = program.commands.find((command) => command.name() === program.args[0]) ?? program;
  if (!command.options.some(({ long }) => long === "--junit")) return;
  const files = reportFilesIn(args, command);
  const report = errorReport(error);
  const onStandardOutput = files.filter(({ path }) => path === STANDARD_OUTPUT);
  await tellGitHub(report, onStandardOutput.length > 0 ? process.stderr : process.stdout, files);
  for (const file of files) {
    if (onStandardOutput.length > 1 && onStandardOutput.includes(file)) continue;
    // The error on the screen is the one that matters, and may be about this very file.
    await checkTarget(file)
      .then(() => writeReport(file, report))
      .catch(() => {});
  }
}
