import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/bin/ucl-conformance.js");

/** The variables of the CI that runs these tests, which a command must not see. */
export const UNSET = {
  GITHUB_ACTIONS: undefined,
  GITHUB_STEP_SUMMARY: undefined,
  UCL_TOKEN: undefined,
  FORCE_COLOR: undefined,
};

/** Runs the built CLI, for a test in which the process is the point. It never rejects. */
export function cli(args, { env = {}, ...options } = {}) {
  return execa(process.execPath, [CLI, ...args], { reject: false, all: true, env: { ...UNSET, ...env }, ...options });
}

/** A folder that lasts for one test. Its name has a space, as people's folders do. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ucl test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
