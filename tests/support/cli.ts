import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/bin/ucl-conformance.js");

/** Runs the built CLI, shielded from the variables of the CI that runs these tests. It never rejects. */
export function cli(args, { env = {}, ...options } = {}) {
  const unset = {
    GITHUB_ACTIONS: undefined,
    GITHUB_STEP_SUMMARY: undefined,
    UCL_TOKEN: undefined,
    FORCE_COLOR: undefined,
  };
  return execa(process.execPath, [CLI, ...args], { reject: false, all: true, env: { ...unset, ...env }, ...options });
}

/** A folder that lasts for one test. Its name has a space, as people's folders do. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ucl test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
