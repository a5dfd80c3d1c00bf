// What the benchmarks share. They run the built package, so build it first.
import { execa } from "execa";
import { discoveryPathIn, ownerOf } from "../../io/discovery-file.ts";
import { CLI, inEmptyProject, whileServing } from "../project.ts";

export const MOCK = [CLI, "mock"];

/** With these, Node ends by writing its peak memory to standard error, where `peakMbOf` reads it. */
export const PEAK_MEMORY = [
  "--import",
  `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`,
];
export const peakMbOf = ({ stderr }: { stderr: string }) => Number(stderr) / 1024;

export const node = (...args: string[]) => execa(process.execPath, args);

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

export interface Served {
  origin: string;
  token: string;
  folder: string;
  spawnedAt: number;
  server: Promise<{ stderr: string }> & { kill(): void };
}

/** Runs a server in Node for as long as `use` takes. It must print once it listens: polling would slow its start. */
export function withServer<T>(args: string[], use: (served: Served) => Promise<T>): Promise<T> {
  return inEmptyProject(async ({ folder }) => {
    const spawnedAt = performance.now();
    const server = execa(process.execPath, args, { cwd: folder, env: { CI: "1" }, reject: false });
    return whileServing(server, /./, () => {
      const { port, token } = ownerOf(discoveryPathIn(folder)) ?? {};
      return use({ origin: `http://127.0.0.1:${port}`, token: String(token), folder, spawnedAt, server });
    });
  });
}
