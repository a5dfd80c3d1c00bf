import { appendFile } from "node:fs/promises";
import { toAnnotations } from "../../harness/report/annotations.ts";
import { logLine } from "../../harness/report/log-text.ts";
import { toMarkdown } from "../../harness/report/markdown.ts";
import type { Screen } from "../../harness/report/progress.ts";
import type { Report } from "../../specs/report.ts";
import { messageOf } from "../../specs/user-error.ts";
import { isStepSummary, type ReportFile } from "./report-files.ts";

/** On GitHub Actions, annotates the run and adds to the step summary, unless one of `files` is that already. */
export async function tellGitHub(report: Report, screen: Screen, files: ReportFile[]): Promise<void> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_ACTIONS === "true") {
    screen.write(toAnnotations(report));
  }
  if (!GITHUB_STEP_SUMMARY || files.some(({ path }) => isStepSummary(path))) return;
  // Nobody asked for the summary, and a container may not reach it, so its loss does not cost the verdict.
  await appendFile(GITHUB_STEP_SUMMARY, `${toMarkdown(report)}\n`).catch((error) =>
    console.error(logLine(`The step summary was not written: ${messageOf(error)}`)),
  );
}
