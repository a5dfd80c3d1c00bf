import type { Law, Log } from "./law.ts";

/** Some logs to try a law on. A sweep and a long log are only named, since they take longer to send than to make. */
export type LogSet = { logs: Log[] } | { sweep: true } | { size: number; seed: number };

/** The last long log of each size. Several laws try the same ones, and none changes its log. */
const longLogs = new Map<number, { make: Law["long"]; seed: number; log: Log }>();

export function logsOf(law: Law, logSet: LogSet): Log[] {
  if ("logs" in logSet) return logSet.logs;
  if ("sweep" in logSet) return law.sweep?.() ?? [];
  const { size, seed } = logSet;
  const last = longLogs.get(size);
  if (last && last.make === law.long && last.seed === seed) return [last.log];
  // Parsed ids are interned, so a reducer that scans for an id compares them faster.
  const log: Log = JSON.parse(JSON.stringify(law.long?.(size, seed) ?? []));
  longLogs.set(size, { make: law.long, seed, log });
  return [log];
}
