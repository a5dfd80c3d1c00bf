import { existsSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Report } from "../../specs/report.ts";
import { portablePath, STANDARD_INPUT_NAME } from "../files/names.ts";
import { explanation, findingLine } from "./details.ts";
import { headline, problemsOf } from "./grade.ts";
import { logLine } from "./log-text.ts";
import { shortfall, verdictName } from "./summary.ts";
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

/** A path as GitHub matches it with the repository's files. One outside the workspace has no such form. */
function inWorkspace(file: string, workspace: string): string | undefined {
  if (file === STANDARD_INPUT_NAME) return undefined;
  // The current folder has its links resolved, and the workspace as GitHub names it may not.
  return [workspace, existsSync(workspace) ? realpathSync(workspace) : workspace]
    .map((root) => portablePath(file, root))
    .find((path) => !isAbsolute(path) && !path.startsWith("../"));
}

/**
 * The workflow commands that make GitHub Actions annotate a run: one for each cause, or for each place in a file.
 * `workspace` is the root of the repository, and the findings' paths start from the current folder.
 */
export function toAnnotations(report: Report, workspace = process.env.GITHUB_WORKSPACE || "."): string {
  const commands = problemsOf(report.checks).flatMap(({ check, alsoBroke }) => {
    const level = failsRun(check, report.strict) ? "error" : "warning";
    const title = alsoBroke.length > 0 ? `${check.id} and ${alsoBroke.length} more` : check.id;
    const { findings } = check;
    if (!findings?.length) return command(level, { title }, [headline(check), ...explanation(check)]);
    return findings.slice(0, FINDINGS_PER_CHECK).map((finding) => {
      const { line, path, message } = finding;
      const file = inWorkspace(finding.file, workspace);
      if (!file) return command(level, { title }, [findingLine(finding)]);
      return command(level, { title, file, line }, [path ? `${path} ${message}` : message]);
    });
  });
  const missing = shortfall(report);
  if (missing) commands.push(command("error", { title: verdictName(report) }, [missing]));
  return commands.join("");
}
