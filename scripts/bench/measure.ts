// What the benchmarks share. They run the built package, so build it first.
import { resolve } from "node:path";
import { execaNode } from "execa";
import { resolveTarget, type Target } from "../../harness/sidecar/target.ts";
import { inEmptyProject } from "../package/install.ts";

export const CLI = resolve("dist/bin/ucl-conformance.js");

/** With these, Node ends by writing its peak memory in KiB to standard error. */
export const PEAK_MEMORY = {
  nodeOptions: [
    "--import",
    `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`,
  ],
};

/** One measurement beside its baseline from the same run. */
export interface Figure {
  what: string;
  ours: number;
  unit: string;
  baseline: [name: string, value: number];
  /** The most that it may be, in baselines or in its unit, or the least share of the baseline. */
  target: { times: number } | { most: number } | { share: number };
}

/** The median of each measurement, taken in turns so that a busy spell hits them all. */
export async function inTurns(rounds: number, ...measures: (() => Promise<number>)[]): Promise<number[]> {
  const results = measures.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) results[index]?.push(await measure());
  }
  return results.map((values) => values.toSorted((a, b) => a - b)[rounds >> 1] ?? Number.NaN);
}

/** Runs the mock as a process for as long as `use` takes, and gives it the time at which it was spawned. */
export function withRunningMock<T>(
  use: (mock: Target & { folder: string }, spawnedAt: number) => Promise<T>,
): Promise<T> {
  return inEmptyProject(async ({ folder }) => {
    const spawnedAt = performance.now();
    const mock = execaNode(CLI, ["mock", "--cwd", folder], { reject: false });
    // It prints once it listens. Polling instead would take CPU from a start that is being timed.
    for await (const _ of mock)
      return await use({ ...resolveTarget(folder), folder }, spawnedAt).finally(() => mock.kill());
    throw new Error("The mock did not start");
  });
}
