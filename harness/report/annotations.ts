import type { Report } from "../../specs/report.ts";
import { explanation } from "./details.ts";
import { logLine } from "./log-text.ts";
import { headline, problemsOf } from "./outcome.ts";
import { shortfall } from "./summary.ts";
import { failsRun } from "./verdict.ts";

// GitHub shows no more than ten annotations of a level for a step.
const FINDINGS_PER_CHECK = 10;

function command(level: string, properties: Record<string, string | number | undefined>, lines: string[]): string {
  const pairs = Object.entries(properties).flatMap(([name, value]) =>
    value === undefined ? [] : [`${name}=${logLine(String(value)).replace(/[%:,]/g, encodeURIComponent)}`],
  );
  const message = lines.map(logLine).join("\n").replace(/[%\n]/g, encodeURIComponent);
  return `::${level} ${pairs.join(",")}::${message}\n`;
}

/** The workflow commands that make GitHub Actions annotate a run: one for each cause, or for each place in a file. */
export function toAnnotations(report: Report): string {
  const commands = problemsOf(report.checks).flatMap(({ check, alsoBroke }) => {
    const level = failsRun(check, report.strict) ? "error" : "warning";
    const title = alsoBroke.length > 0 ? `${check.id} and ${alsoBroke.length} more` : check.id;
    if (!check.findings?.length) return command(level, { title }, [headline(check), ...explanation(check)]);
    return check.findings
      .slice(0, FINDINGS_PER_CHECK)
      .map(({ file, line, path, message }) =>
        command(level, { title, file, line }, [path ? `${path} ${message}` : message]),
      );
  });
  const missing = shortfall(report);
  if (missing) commands.push(command("error", { title: "incomplete" }, [missing]));
  return commands.join("");
}
