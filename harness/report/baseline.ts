import type { CheckResult, Report } from "../../specs/report.ts";
import { withVerdict } from "./verdict.ts";

export interface BaselineEntry {
  reason?: string;
  /** A flaky check may pass or fail, so its entry is never stale. */
  flaky?: boolean;
}

/** The checks that are known to fail, by id. */
export type Baseline = ReadonlyMap<string, BaselineEntry>;

/** Marks a result that the baseline lists. A check that did not run says nothing about its entry. */
export function markResult({ baseline: _earlier, ...check }: CheckResult, baseline: Baseline): CheckResult {
  const entry = baseline.get(check.id);
  if (!entry || check.status === "not-run") return check;
  const state = entry.flaky ? "flaky" : check.status === "pass" ? "stale" : "known";
  return { ...check, baseline: { state, ...(entry.reason && { reason: entry.reason }) } };
}

/** The report as the baseline has it: known failures no longer fail the run, and stale entries do. */
export function applyBaseline(report: Report, baseline: Baseline): Report {
  return withVerdict({ ...report, checks: report.checks.map((check) => markResult(check, baseline)) });
}
