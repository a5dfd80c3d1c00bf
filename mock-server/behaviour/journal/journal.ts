// The newest exchanges and events. Writing is on the path of every request, so all that can wait is done on reading.
import type { Clock } from "../../../specs/clock.ts";
import type { JournalEntry, JournalFilter } from "../../../specs/control.ts";
import { emitter } from "../../core/async.ts";
import { matchesGlob } from "../../scenario/match.ts";
import { type JournalRecord, type Mask, maskFor, present } from "./records.ts";

/** Of each kind, so that a flood of one does not push out the other. */
export const JOURNAL_LENGTH = 1000;

export type Journal = ReturnType<typeof createJournal>;

export function createJournal(clock: Clock) {
  const ended = { exchange: [] as JournalRecord[], event: [] as JournalRecord[] };
  const noted = emitter<JournalRecord>();
  let lastId = 0;
  let revision = 0;
  let hiddenUpTo = 0;
  let cleared = { at: 0, kept: [] as number[] };
  /** Apart from those that have ended, so that nothing pushes out an open stream. */
  const running = new Set<JournalRecord>();
  let firstToken: string | undefined;
  const records = () => [...running, ...ended.exchange, ...ended.event];
  const isWanted = (record: JournalRecord, filter: JournalFilter) => record.id > hiddenUpTo && matches(record, filter);
  const read = (filter: JournalFilter = {}): JournalEntry[] =>
    records()
      .filter((record) => isWanted(record, filter))
      .sort((a, b) => a.id - b.id)
      .map(present);

  return {
    stamp: () => ({ id: ++lastId, at: clock.now() }),
    /** The first token goes on opening the control port after a restart, so it stays hidden too. */
    maskWith(token: string): Mask {
      firstToken ??= token;
      return maskFor([token, firstToken]);
    },
    /** Adds a record, or tells that it has changed. */
    note(record: JournalRecord): void {
      if (record.id <= cleared.at && !running.has(record)) return;
      if (record.kind === "exchange" && record.durationMs === undefined) running.add(record);
      else if (record.revision === 0 || running.delete(record)) ended[record.kind].push(record);
      if (ended[record.kind].length > JOURNAL_LENGTH) ended[record.kind].shift();
      record.revision = ++revision;
      noted.emit(record);
    },
    watch: noted.on,
    /** A revision from the future, as from an earlier process, counts as none. */
    changedAfter: (seen = 0): JournalRecord[] =>
      records()
        .filter((record) => record.revision > seen || seen > revision)
        .sort((a, b) => a.revision - b.revision),
    read,
    /** Watches for the first entry that matches, in the manner of `waitFor`. */
    firstMatch: (filter: JournalFilter) => (found: (entry: JournalEntry) => void) => {
      const [past] = read(filter);
      if (past) found(past);
      return noted.on((record) => isWanted(record, filter) && found(present(record)));
    },
    cleared: () => structuredClone(cleared),
    clear(): void {
      cleared = { at: lastId, kept: [...running].map(({ id }) => id) };
      Object.assign(ended, { exchange: [], event: [] });
    },
    /** Only the feed goes on showing these entries, so that one test never reads the traffic of the last. */
    hideSoFar(): void {
      hiddenUpTo = lastId;
    },
  };
}

function matches(
  record: JournalRecord,
  { kind, after = 0, name, method, path, state, status }: JournalFilter,
): boolean {
  const fits = <T>(wanted: T | undefined, actual: T | undefined) => wanted === undefined || wanted === actual;
  if (record.id <= after || !fits(kind, record.kind)) return false;
  if (record.kind === "event") {
    return (method ?? path ?? state ?? status) === undefined && matchesGlob(name ?? "*", record.name);
  }
  return (
    name === undefined &&
    fits(method?.toUpperCase(), record.method) &&
    fits(state, record.state) &&
    fits(status, record.status) &&
    matchesGlob(path ?? "*", record.url.split("?", 1).join())
  );
}
