import fc from "fast-check";
import type { Law, Log } from "./law.ts";

const BATCH_SIZE = 100;

export interface Batch {
  logs: Log[];
  /** Makes the run's next batch now, for a caller that would otherwise sit idle. */
  makeNext(): void;
}

/** The random logs of a run. Each batch depends only on the seed, its law and its place. */
export class Samples {
  #newest: { name: string; logs: Log[] } | undefined;

  constructor(
    /** In the order in which they run. */
    private readonly laws: readonly Law[],
    private readonly seed: number,
    private readonly runs: number,
  ) {}

  *batchesOf(law: Law): Generator<Batch> {
    const nextLaw = this.laws.slice(this.laws.indexOf(law) + 1).find(({ logs }) => logs);
    for (let index = 0; ; index++) {
      const logs = this.#logs(law, index);
      if (!logs) return;
      yield { logs, makeNext: () => this.#logs(law, index + 1) ?? (nextLaw && this.#logs(nextLaw, 0)) };
    }
  }

  #logs(law: Law, index: number): Log[] | undefined {
    const numRuns = Math.min(Math.ceil(this.runs * (law.effort ?? 1)) - index * BATCH_SIZE, BATCH_SIZE);
    if (!law.logs || numRuns <= 0) return undefined;
    const name = `${law.id} ${index}`;
    if (this.#newest?.name !== name) {
      this.#newest = { name, logs: fc.sample(law.logs, { seed: seedFor(name, this.seed), numRuns, unbiased: true }) };
    }
    return this.#newest.logs;
  }
}

/** Laws that share a generator should not share their logs, and nor should batches. */
function seedFor(name: string, seed: number): number {
  return [...name].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0, seed);
}
