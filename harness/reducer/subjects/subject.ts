import type { ExportName, Law, Log } from "../law.ts";
import type { LogSet } from "../log-set.ts";
import { type Evidence, evidenceFrom } from "../violation.ts";

/** A log that breaks a law. */
export interface Failure {
  events: Log;
  evidence: Evidence;
}

/** The reducer under test, wherever it runs. */
export interface Subject {
  /** Why a law cannot run on it, if it cannot. */
  obstacle(law: Law): Promise<string | undefined>;
  /** Tries a law on each log in turn, until one breaks it. The time-out is for each log. */
  judge(law: Law, logSet: LogSet, timeoutMs: number): Promise<Failure | undefined>;
  close(): Promise<void>;
}

export async function firstFailure(logs: Log[], run: (events: Log) => unknown): Promise<Failure | undefined> {
  for (const events of logs) {
    const evidence = await evidenceFrom(() => run(events));
    if (evidence) return { events, evidence };
  }
  return undefined;
}

export function missingExport({ needs }: Law, exported: readonly ExportName[]): string | undefined {
  return needs && !exported.includes(needs) ? `The module does not export ${needs}.` : undefined;
}
