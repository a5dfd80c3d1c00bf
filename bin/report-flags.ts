import type { Command } from "commander";

export interface ReportFlags {
  json?: string;
}

export function addReportFlags(command: Command): Command {
  return command.option("--json <file>", "write the report as JSON");
}
