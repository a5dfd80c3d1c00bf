import { join } from "node:path";
import { execa } from "execa";
import type { Figure } from "./figure.ts";
import { inTurns } from "./in-turns.ts";
import { RELEASED_COMMIT, releasedBuild } from "./released.ts";
import { CLI } from "./running-mock.ts";

/** Both builds judge the released reducer with one seed, so they try the same logs on the same code. */
export async function reducerLaws(): Promise<Figure[]> {
  const { root, cli } = await releasedBuild();
  const args = ["reducer", join(root, "dist/specs/conversation/index.js"), "--seed", "1", "--strict"];
  const [baseline = 0, ours = 0] = await inTurns(
    7,
    [cli, CLI],
    async (program) => (await execa(process.execPath, [program, ...args])).durationMs,
  );
  const target = { target: "0.6 or less", met: ours <= 0.6 * baseline };
  return [{ what: "reducer, all laws", ours, baseline, unit: "ms", baselineName: RELEASED_COMMIT, ...target }];
}
