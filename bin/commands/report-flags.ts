import type { Command } from "commander";
import { path } from "./flags.ts";

export const REPORT_FORMATS = ["json", "junit", "html", "markdown", "badge"] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export interface ReportFlags extends Partial<Record<ReportFormat, string>> {
  verbose?: boolean;
  baseline?: string;
  updateBaseline?: boolean;
}

export function addReportFlags(command: Command): Command {
  return command
    .option("--verbose", "print a line for each check, and every finding in full with its ids and places")
    .option("--baseline <file>", "a YAML list of the checks that are known to fail", path)
    .option("--update-baseline", "make the baseline match this run, keeping its reasons and comments")
    .option("--json <file>", "write the report as JSON; for any report, - is standard output", path)
    .option("--junit <file>", "write the report as JUnit XML", path)
    .option("--html <file>", "write the report as one HTML page", path)
    .option("--markdown <file>", "write the report as Markdown", path)
    .option("--badge <file>", "write the verdict as an SVG badge", path);
}
