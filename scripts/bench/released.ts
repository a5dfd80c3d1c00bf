import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";

/** The release against which several benchmarks have their targets. */
export const RELEASED_COMMIT = "4ad9d1d";

/** Builds the released commit from git, with its own dependencies. The build is kept for later runs. */
export async function releasedBuild(): Promise<{ root: string; cli: string }> {
  const root = resolve(".cache", RELEASED_COMMIT);
  const finished = join(root, ".finished");
  if (!existsSync(finished)) {
    rmSync(root, { recursive: true, force: true });
    mkdirSync(root, { recursive: true });
    await execa({ encoding: "buffer" })`git archive ${RELEASED_COMMIT}`.pipe`tar -x -C ${root}`;
    // Its `prepare` script builds it.
    await execa({ cwd: root })`npm ci --no-audit --no-fund`;
    mkdirSync(finished);
  }
  return { root, cli: join(root, "dist/bin/ucl-conformance.js") };
}
