// Tells what a person has saved from what a run, the sidecar or its build has written. No system says who wrote a file.

const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kts?|scala|cs|fs|swift|c|cc|cpp|h|hpp|exs?|erl|lua|pl|dart|zig|hs|sh)$/;
/** Reports and logs are still being written this long after a run. */
const AFTERMATH_MS = 1000;
/** How many runs in a row a file may cut short, before it is taken for something that each run writes. */
const STRIKES = { source: 3, other: 1 };

export interface Change {
  event: string;
  path: string;
  /** By the wall clock, as the file system has it. */
  at: number;
}

export class Saves {
  /** When the newest run began, when its sidecar first answered, and when it was gone. */
  private run = { began: 0, answered: 0, ended: 0 };
  /** For each file, the runs in a row during which it has changed. */
  private readonly strikes = new Map<string, Set<object>>();

  constructor(
    /** The files that are known to be a person's. */
    private readonly sources: Set<string>,
    /** Those that are known to be a run's. */
    private readonly written = new Set<string>(),
  ) {}

  begin(now: number): void {
    this.run = { began: now, answered: Number.POSITIVE_INFINITY, ended: Number.POSITIVE_INFINITY };
  }

  answered(now: number): void {
    this.run.answered = Math.min(this.run.answered, now);
  }

  end(now: number, wasCutShort: boolean): void {
    this.run.ended = Math.min(this.run.ended, now);
    if (!wasCutShort) this.strikes.clear();
  }

  /** Whether the change calls for another run. */
  isSave(change: Change): boolean {
    const { path, at } = change;
    if (at < this.run.began) return false;
    if (at < this.run.ended + (this.written.has(path) ? AFTERMATH_MS : 0)) return this.isSaveDuringRun(change);
    this.sources.add(path);
    this.written.delete(path);
    this.strikes.delete(path);
    return true;
  }

  private isSaveDuringRun({ event, path, at }: Change): boolean {
    if (this.written.has(path)) return false;
    const [isSource, isCode, isBuilding] = [this.sources.has(path), CODE.test(path), at < this.run.answered];
    if (isSource && isCode && !isBuilding) return true;
    const runs = this.strikes.get(path) ?? new Set();
    const { size: strikes } = runs.add(this.run);
    this.strikes.set(path, runs);
    const mayBeSaved = isSource || strikes > 1 || (event === "change" && !isBuilding);
    if (mayBeSaved && strikes <= STRIKES[isSource || isCode ? "source" : "other"]) return true;
    this.written.add(path);
    return false;
  }
}
