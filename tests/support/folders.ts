import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** For tests that run side by side, which cannot use `onTestFinished`. */
export async function inFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), "ucl test-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
