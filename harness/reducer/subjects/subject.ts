import type { ExportName, Law, Log } from "../law.ts";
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
  /**
   * Tries a law on each log in turn, until one breaks it. The time-out is for each log. A subject that works in another
   * process may call `meanwhile`.
   */
  judge(law: Law, logs: Log[], timeoutMs: number, meanwhile?: () => void): Promise<Failure | undefined>;
  close(): Promise<void>;
}

export async function firstFailure(
  logs: Log[],
  run: (events: Log, index: number) => unknown,
): Promise<Failure | undefined> {
  for (const [index, events] of logs.entries()) {
    const evidence = await evidenceFrom(() => run(events, index));
    if (evidence) return { events, evidence };
  }
  return undefined;
}

export function missingExport({ needs }: Law, exported: readonly ExportName[]): string | undefined {
  return needs && !exported.includes(needs) ? `The module does not export ${needs}.` : undefined;
}
