import fc from "fast-check";
import type { Law, Log } from "./law.ts";

const BATCH_SIZE = 100;
/** So few take a moment to make, which is all that an answer of the subject has to wait. */
const MADE_AT_ONCE = 10;
const MOST_AHEAD = 3000;

interface Stock {
  law: Law;
  total: number;
  made: number;
  ready: Log[];
}

/**
 * The random logs of a run. Each depends only on the seed, its law and its place. While the run waits for a subject in
 * another process, the next ones are made.
 */
export class Samples {
  /** Those of the law that is running, and of the laws after it. */
  #stocks: Stock[];
  #idleWork: NodeJS.Immediate | undefined;

  /** The laws are in the order in which they run. */
  constructor(
    laws: readonly Law[],
    private readonly seed: number,
    runs: number,
  ) {
    this.#stocks = laws.map((law) => ({ law, total: Math.ceil(runs * (law.effort ?? 1)), made: 0, ready: [] }));
    this.#workAhead();
  }

  *batchesOf(law: Law): Generator<Log[]> {
    this.#stocks = this.#stocks.slice(this.#stocks.findIndex((stock) => stock.law === law));
    const [stock] = this.#stocks;
    while (stock) {
      if (stock.ready.length === 0) this.#make(stock);
      this.#workAhead();
      if (stock.ready.length === 0) return;
      yield stock.ready.splice(0, BATCH_SIZE);
    }
  }

  close(): void {
    clearImmediate(this.#idleWork);
  }

  #workAhead(): void {
    clearImmediate(this.#idleWork);
    this.#idleWork = setImmediate(() => {
      const ahead = this.#stocks.reduce((sum, { ready }) => sum + ready.length, 0);
      if (ahead < MOST_AHEAD && this.#stocks.some((stock) => this.#make(stock))) this.#workAhead();
    });
  }

  /** Makes a few more, unless the law has all of its logs. */
  #make(stock: Stock): boolean {
    const { law, total, made } = stock;
    const numRuns = Math.min(total - made, MADE_AT_ONCE);
    if (!law.logs || numRuns <= 0) return false;
    const seed = seedFor(`${law.id} ${Math.floor(made / BATCH_SIZE)}`, this.seed);
    stock.ready.push(...fc.sample(law.logs, { seed, path: String(made % BATCH_SIZE), numRuns, unbiased: true }));
    stock.made += numRuns;
    return true;
  }
}

/** Laws that share a generator should not share their logs, and nor should batches. */
function seedFor(name: string, seed: number): number {
  return [...name].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0, seed);
}
