import type { CheckResult, Report } from "../../specs/report.ts";
import { withVerdict } from "./verdict.ts";

export interface BaselineEntry {
  reason?: string;
  /** A flaky check may pass or fail, so its entry is never stale. */
  flaky?: boolean;
  /** The only places where the check is known to fail. Left out, the entry covers the whole check. */
  scopes?: readonly string[];
}

/** The checks that are known to fail, by id. */
export type Baseline = ReadonlyMap<string, BaselineEntry>;

/** What an entry has to name to excuse this failure. Nothing means that it has to cover the whole check. */
export function scopesOf({ breaches, sameCauseAs }: CheckResult): string[] | undefined {
  if (breaches?.length) return [...new Set(breaches.map(({ scope }) => scope))];
  return sameCauseAs ? [`same cause as ${sameCauseAs}`] : undefined;
}

/** Those of an entry's scopes that this result shows to be in order, which a place that was not visited is not. */
export function fixedScopes(check: CheckResult, scopes: readonly string[]): string[] {
  const { status, visited, breaches = [] } = check;
  if (!visited) return status === "pass" ? [...scopes] : [];
  if (status !== "pass" && breaches.length === 0) return [];
  const failing = new Set(scopesOf(check));
  const wasVisited = (scope: string) => visited.some((place) => scope === place || scope.startsWith(`${place}:`));
  return scopes.filter((scope) => !failing.has(scope) && wasVisited(scope));
}

function stateOf(check: CheckResult, { flaky, scopes }: BaselineEntry): "known" | "flaky" | "stale" | undefined {
  if (check.status === "not-run") return undefined;
  if (check.status === "pass") {
    if (flaky) return "flaky";
    return !scopes || fixedScopes(check, scopes).length === scopes.length ? "stale" : undefined;
  }
  if (scopes && !scopesOf(check)?.every((scope) => scopes.includes(scope))) return undefined;
  return flaky ? "flaky" : "known";
}

/** Marks a result that the baseline speaks for, and each breach that it names. */
export function markResult({ baseline: _earlier, ...check }: CheckResult, baseline: Baseline): CheckResult {
  const entry = baseline.get(check.id);
  const state = entry && stateOf(check, entry);
  const breaches = check.breaches?.map(({ known: _earlier, ...breach }) =>
    entry?.scopes?.includes(breach.scope) ? { ...breach, known: true } : breach,
  );
  return {
    ...check,
    ...(breaches && { breaches }),
    ...(state && { baseline: { state, ...(entry.reason && { reason: entry.reason }) } }),
  };
}

/** The report as the baseline has it: known failures no longer fail the run, and stale entries do. */
export function applyBaseline(report: Report, baseline: Baseline): Report {
  return withVerdict({ ...report, checks: report.checks.map((check) => markResult(check, baseline)) });
}
