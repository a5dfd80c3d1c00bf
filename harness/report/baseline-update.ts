import type { CheckResult, Report } from "../../specs/report.ts";
import { type BaselineEntry, fixedScopes, markResult, scopesOf } from "./baseline.ts";
import { editBaseline } from "./baseline-edit.ts";
import { parseBaselineSource } from "./baseline-parse.ts";
import { failsRun } from "./verdict.ts";

/** What a baseline starts as. */
export const EMPTY_BASELINE = `# Checks that are known to fail, as "ID: reason" or "ID: {reason: ..., flaky: true, scopes: [...]}".
# An entry with scopes excuses its check in those places only.
`;

export interface BaselineUpdate {
  text: string;
  /** The ids of the entries that are new. */
  added: string[];
  removed: string[];
  /** The ids of the entries that stay, with other scopes. Left out if there are none. */
  changed?: string[];
}

/** The entry that a check should have after this result. It is the very same object if nothing changes. */
function entryAfter(check: CheckResult, entry: BaselineEntry | undefined, strict?: boolean): BaselineEntry | undefined {
  const marked = markResult(check, new Map(entry && [[check.id, entry]]));
  if (marked.baseline?.state === "stale") return undefined;
  const isNew = failsRun(marked, strict);
  const found = isNew ? scopesOf(check) : [];
  if (!entry) return isNew ? { scopes: found } : undefined;
  if (!entry.scopes || check.status === "not-run") return entry;
  if (!found) return { ...entry, scopes: undefined };

  const fixed = entry.flaky ? [] : fixedScopes(check, entry.scopes);
  if (!isNew && fixed.length === 0) return entry;
  const scopes = [...new Set([...entry.scopes.filter((scope) => !fixed.includes(scope)), ...found])];
  return scopes.length > 0 ? { ...entry, scopes } : undefined;
}

/**
 * Adds to a baseline's text what fails the run, each check with the places where it failed, and removes what is now in
 * order. Reasons, comments, flaky entries and whatever the run did not reach all stay.
 */
export function updateBaseline(text: string, report: Report, file = "baseline"): BaselineUpdate {
  const source = parseBaselineSource(text, file);
  const { baseline } = source;
  const edits = new Map(
    report.checks
      .map((check) => [check.id, entryAfter(check, baseline.get(check.id), report.strict)] as const)
      .filter(([id, entry]) => entry !== baseline.get(id)),
  );
  const ids = [...edits.keys()];
  const changed = ids.filter((id) => baseline.has(id) && edits.get(id));
  return {
    text: edits.size > 0 ? editBaseline(text, source, edits) : text,
    added: ids.filter((id) => !baseline.has(id)),
    removed: ids.filter((id) => !edits.get(id)),
    ...(changed.length > 0 && { changed }),
  };
}
