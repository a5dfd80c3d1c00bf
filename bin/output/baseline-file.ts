import { existsSync } from "node:fs";
import { applyBaseline, type Baseline, markResult } from "../../harness/report/baseline.ts";
import { parseBaseline, readBaseline, readBaselineText } from "../../harness/report/baseline-read.ts";
import { EMPTY_BASELINE, updateBaseline } from "../../harness/report/baseline-update.ts";
import { logLine } from "../../harness/report/log-text.ts";
import { prepareToWrite, replaceFile } from "../../io/write-file.ts";
import type { CheckResult, Report } from "../../specs/report.ts";
import { writing } from "./report-files.ts";

/** An update holds the lock for milliseconds. The wait is a minute, which outlasts the lock of a run that was killed. */
const LOCKING = { realpath: false, stale: 20_000, retries: { retries: 600, minTimeout: 100, maxTimeout: 100 } };

/** A line for a new or changed entry, which says how much it now excuses. */
function entryLine(mark: string, id: string, baseline: Baseline): string {
  const scopes = baseline.get(id)?.scopes;
  const more = scopes && scopes.length > 3 ? ` and ${scopes.length - 3} more` : "";
  return `  ${mark} ${id} (${scopes ? scopes.slice(0, 3).join(", ") + more : "the whole check"})`;
}

/** Reads the file anew under a lock, since another shard may have updated it while this one ran. */
async function update(path: string, report: Report): Promise<{ report: Report; note: string }> {
  const { lock } = await import("proper-lockfile");
  const unlock = await lock(await prepareToWrite(path), LOCKING);
  try {
    const before = existsSync(path) ? await readBaselineText(path) : undefined;
    const { text, added, removed, changed = [] } = updateBaseline(before ?? EMPTY_BASELINE, report, path);
    const baseline = parseBaseline(text, path);
    if (text !== before) await replaceFile(path, text);
    const changes = changed.length > 0 ? `, ${changed.length} changed` : "";
    const lines = [
      `Baseline ${path}: ${added.length} added, ${removed.length} removed${changes}`,
      ...added.map((id) => entryLine("+", id, baseline)),
      ...changed.map((id) => entryLine("~", id, baseline)),
      ...removed.map((id) => `  - ${id}`),
    ];
    return { report: applyBaseline(report, baseline), note: lines.map(logLine).join("\n") };
  } finally {
    await unlock();
  }
}

/** Finds what is wrong with `--baseline` before any check runs. */
export async function openBaseline(path: string, updating: boolean) {
  const listed: Baseline = updating && !existsSync(path) ? new Map() : await readBaseline(path);
  if (updating) await writing("baseline", path, () => prepareToWrite(path));
  const baseline: Baseline = updating ? new Map() : listed;
  return {
    ids: [...baseline.keys()],
    mark: (result: CheckResult) => markResult(result, baseline),
    /** Updates the file if that was asked for, and applies it. The note says what changed. */
    settle: async (report: Report): Promise<{ report: Report; note?: string }> =>
      updating ? writing("baseline", path, () => update(path, report)) : { report: applyBaseline(report, baseline) },
  };
}
