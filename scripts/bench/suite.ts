// The CLI's own figures.
import { execa } from "execa";
import type { Figure } from "./figure.ts";
import { inTurns } from "./in-turns.ts";
import { CLI, withRunningMock } from "./running-mock.ts";

/** The wall time of each Node command line. */
const timeInTurns = (rounds: number, ...commands: string[][]) =>
  inTurns(rounds, commands, async (args) => (await execa(process.execPath, args)).durationMs);

const BARE_NODE = ["-e", "0"];
const beside = (baseline: number) => ({ baseline, unit: "ms", baselineName: "node -e 0" });

export async function help(): Promise<Figure[]> {
  const [baseline = 0, ours = 0] = await timeInTurns(21, BARE_NODE, [CLI, "--help"]);
  return [{ what: "--help", ours, ...beside(baseline), target: "2 times or less", met: ours <= 2 * baseline }];
}

export function suiteRuns(): Promise<Figure[]> {
  return withRunningMock([], async (folder) => {
    const only = (profiles: string) => [CLI, folder, "--only", profiles, "--strict"];
    const [baseline = 0, both = 0, core = 0] = await timeInTurns(7, BARE_NODE, only("core,invoke"), only("core"));
    return [
      {
        what: "core and invoke against the mock",
        ours: both,
        ...beside(baseline),
        target: "3 s or less",
        met: both <= 3000,
      },
      { what: "core against the mock", ours: core, ...beside(baseline), target: "1 s or less", met: core <= 1000 },
    ];
  });
}
