import type { CheckResult, Report, Verdict } from "../../specs/report.ts";

/** Whether this result, alone, makes the run fail. */
export function failsRun({ status, baseline }: CheckResult, strict = false): boolean {
  if (baseline) return baseline.state === "stale";
  return status === "fail" || (strict && status === "warn");
}

/** Completes a report with its verdict. A run in which no check ran has shown nothing, so it does not conform. */
export function withVerdict(run: Omit<Report, "version" | "verdict">): Report {
  let verdict: Verdict = "conforms";
  if (run.error || run.lacking?.length || run.checks.every(({ status }) => status === "not-run"))
    verdict = "incomplete";
  if (run.checks.some((check) => failsRun(check, run.strict))) verdict = "fails";
  return Object.assign({ version: 1 as const, verdict }, run, { verdict });
}

/** The report of a run that gave no results. */
export function errorReport(error: NonNullable<Report["error"]>): Report {
  return withVerdict({ seed: 0, durationMs: 0, checks: [], error });
}
