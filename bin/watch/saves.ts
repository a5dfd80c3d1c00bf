// Tells what a person has saved from what a run, the sidecar or its build has written. No system says who wrote a file,
// but what a run writes, the next run writes again.

const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kts?|scala|cs|fs|swift|c|cc|cpp|h|hpp|exs?|erl|lua|pl|dart|zig|hs|sh)$/;
/** Reports and logs are still being written this long after a run. */
const AFTERMATH_MS = 1000;
/** How many runs a file may cut short, before it is taken for the run's own. */
const STRIKES = { likelySaved: 3, other: 1 };

export interface Change {
  event: string;
  path: string;
  /** By the wall clock, as the file system has it. */
  at: number;
}

export class Saves {
  /** The files that were just taken for the newest run's own, after they had counted as saves. */
  readonly struckOut = new Set<string>();
  /** When the newest run began, when its sidecar first answered, and when it was gone. */
  private run = { began: 0, answered: 0, ended: 0 };
  /** For each file, the runs during which it has changed, and whether it did so before the sidecar answered. */
  private readonly strikes = new Map<string, Map<object, boolean>>();

  constructor(
    /** The files that are known to be a person's. */
    private readonly sources: Set<string>,
    /** Those that are known to be a run's. */
    private readonly written = new Set<string>(),
  ) {}

  begin(now: number): void {
    this.run = { began: now, answered: Number.POSITIVE_INFINITY, ended: Number.POSITIVE_INFINITY };
    this.struckOut.clear();
  }

  answered(now: number): void {
    this.run.answered = Math.min(this.run.answered, now);
  }

  end(now: number, wasCutShort: boolean): void {
    this.run.ended = Math.min(this.run.ended, now);
    for (const [path, runs] of wasCutShort ? [] : this.strikes) {
      // A build that has nothing to do writes nothing, so a whole run without a change clears only other files.
      const mayBeBuilt = !this.sources.has(path) && [...runs.values()].every(Boolean);
      if (!runs.has(this.run) && !mayBeBuilt) this.trust(path);
    }
  }

  /** Whether the change calls for another run. */
  isSave(change: Change): boolean {
    const { path, at } = change;
    if (at < this.run.began) return false;
    const isOutput = this.written.has(path) && !this.sources.has(path);
    if (at < this.run.ended + (isOutput ? AFTERMATH_MS : 0)) return this.isSaveDuringRun(change);
    this.trust(path);
    return true;
  }

  private trust(path: string): void {
    this.sources.add(path);
    this.written.delete(path);
    this.strikes.delete(path);
  }

  private isSaveDuringRun({ event, path, at }: Change): boolean {
    if (this.written.has(path)) return false;
    const [isSource, isCode, isBuilding] = [this.sources.has(path), CODE.test(path), at < this.run.answered];
    if (isSource && isCode && !isBuilding) return true;
    const runs = (this.strikes.get(path) ?? new Map()).set(this.run, isBuilding);
    this.strikes.set(path, runs);
    const mayBeSaved = isSource || runs.size > 1 || (event === "change" && (isCode || !isBuilding));
    const isLikely = isSource || (isCode && !isBuilding);
    if (mayBeSaved && runs.size <= STRIKES[isLikely ? "likelySaved" : "other"]) return true;
    if (runs.size > 1) this.struckOut.add(path);
    this.written.add(path);
    this.strikes.delete(path);
    return false;
  }
}
