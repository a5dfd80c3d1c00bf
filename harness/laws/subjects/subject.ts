import type { ExportName, Law, Log } from "../law.ts";
import type { Evidence } from "../violation.ts";

/** The reducer under test, wherever it runs. */
export interface Subject {
  /** Why a law cannot run on it, if it cannot. */
  obstacle(law: Law): Promise<string | undefined>;
  /** Tries one law on one log. */
  judge(law: Law, events: Log, timeoutMs: number): Promise<Evidence | undefined>;
  close(): Promise<void>;
}

export function missingExport({ needs }: Law, exported: readonly ExportName[]): string | undefined {
  return needs && !exported.includes(needs) ? `The module does not export ${needs}.` : undefined;
}
