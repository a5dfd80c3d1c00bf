import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { applyBaseline, markResult } from "../../harness/report/baseline.ts";
import { parseBaseline, readBaselineText } from "../../harness/report/baseline-parse.ts";
import { EMPTY_BASELINE, updateBaseline } from "../../harness/report/baseline-update.ts";
import { logLine } from "../../harness/report/log-text.ts";
import type { CheckResult, Report } from "../../specs/report.ts";
import { writing } from "./report-files.ts";

export interface BaselineFile {
  mark(result: CheckResult): CheckResult;
  /** Updates the file if that was asked for, and applies it. The note says what changed. */
  settle(report: Report): { report: Report; note?: string };
}

/** Finds what is wrong with `--baseline` before any check runs. */
export async function openBaseline(path: string, update: boolean): Promise<BaselineFile> {
  const isNew = update && !existsSync(path);
  const text = isNew ? EMPTY_BASELINE : await readBaselineText(path);
  const baseline = parseBaseline(text, path);
  if (update) writing("baseline", path, () => accessSync(isNew ? dirname(path) : path, constants.W_OK));

  return {
    mark: (result) => (update ? result : markResult(result, baseline)),
    settle(report) {
      if (!update) return { report: applyBaseline(report, baseline) };
      const updated = updateBaseline(text, report, path);
      if (isNew || updated.text !== text) writing("baseline", path, () => writeFileSync(path, updated.text));
      const lines = [
        `Baseline ${path}: ${updated.added.length} added, ${updated.removed.length} removed`,
        ...updated.added.map((id) => `  + ${id}`),
        ...updated.removed.map((id) => `  - ${id}`),
      ];
      return {
        report: applyBaseline(report, parseBaseline(updated.text, path)),
        note: lines.map(logLine).join("\n"),
      };
    },
  };
}
