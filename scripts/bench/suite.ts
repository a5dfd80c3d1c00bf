// The CLI's own figures.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { shellCommand } from "../../harness/text/words.ts";
import { inEmptyProject } from "../package/install.ts";
import type { Figure } from "./figure.ts";
import { inTurns } from "./in-turns.ts";
import { RELEASED_COMMIT, releasedBuild } from "./released.ts";
import { CLI, withRunningMock } from "./running-mock.ts";

/** The wall time of each Node command line. */
const timeInTurns = (rounds: number, ...commands: string[][]) =>
  inTurns(rounds, commands, async (args) => (await execa(process.execPath, args)).durationMs);

const BARE_NODE = ["-e", "0"];
const START_MOCK = shellCommand([process.execPath, CLI, "mock", "--cwd", "."]);

export async function help(): Promise<Figure[]> {
  const [baseline = 0, ours = 0] = await timeInTurns(21, BARE_NODE, [CLI, "--help"]);
  const [target, met] = ["2 times or less", ours <= 2 * baseline];
  return [{ what: "--help", ours, baseline, unit: "ms", baselineName: "node -e 0", target, met }];
}

/** The same arguments, given to the released CLI and to ours. */
async function besideRelease(what: string, most: number, args: string[]): Promise<Figure> {
  const { cli } = await releasedBuild();
  const [baseline = 0, ours = 0] = await timeInTurns(7, [cli, ...args], [CLI, ...args]);
  const target = `${most} times or less`;
  return { what, ours, baseline, unit: "ms", baselineName: RELEASED_COMMIT, target, met: ours <= most * baseline };
}

/** Each is the whole run that its guide begins with, on our own client and on our own sidecar. */
export function clientRun(): Promise<Figure[]> {
  return inEmptyProject(async ({ folder }) => {
    const driver = shellCommand([process.execPath, "fixtures/js-client/driver.mjs"]);
    const sidecar = [CLI, "--start", START_MOCK, "--cwd", folder, "--strict"];
    const [baseline = 0, ours = 0] = await timeInTurns(5, sidecar, [CLI, "client", "--exec", driver, "--strict"]);
    const target = { target: "1 or less", met: ours <= baseline };
    const what = "client --exec on our own client";
    return [{ what, ours, baseline, unit: "ms", baselineName: "a run with --start on the mock", ...target }];
  });
}

export function suiteRuns(): Promise<Figure[]> {
  return withRunningMock([], async (folder) => {
    const cwd = join(folder, "started");
    mkdirSync(cwd);
    return [
      await besideRelease("core and invoke on one mock", 0.8, [folder, "--only", "core,invoke", "--strict"]),
      await besideRelease("A default run with --start", 1.5, ["--start", START_MOCK, "--cwd", cwd, "--strict"]),
    ];
  });
}
