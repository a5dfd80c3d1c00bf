import { type Command, InvalidArgumentError } from "commander";

export interface ReportFlags {
  baseline?: string;
  updateBaseline?: boolean;
  json?: string;
  junit?: string;
  html?: string;
  markdown?: string;
  badge?: string;
}

/** Refuses the flag or target that a forgotten file name would otherwise swallow. */
function file(text: string): string {
  if (text && !/^(-.|https?:\/\/)/.test(text)) return text;
  throw new InvalidArgumentError("It must be the path of a file.");
}

export function addReportFlags(command: Command): Command {
  return command
    .option("--baseline <file>", "a YAML list of the checks that are known to fail", file)
    .option("--update-baseline", "make the baseline match this run, keeping its reasons and comments")
    .option("--json <file>", "write the report as JSON; for any report, - is standard output", file)
    .option("--junit <file>", "write the report as JUnit XML", file)
    .option("--html <file>", "write the report as one HTML page", file)
    .option("--markdown <file>", "write the report as Markdown", file)
    .option("--badge <file>", "write the verdict as an SVG badge", file);
}
