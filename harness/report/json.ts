import type { Report } from "../../specs/report.ts";
import { logLine } from "./log-text.ts";

/** The report as JSON. What `logLine` respells is spelled as JSON would, so the value is the same and can be logged. */
export function toJson(report: Report): string {
  return `${JSON.stringify(report, null, 2).split("\n").map(logLine).join("\n")}\n`;
}
