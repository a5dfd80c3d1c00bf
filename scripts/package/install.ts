import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

export interface Project {
  folder: string;
  install(...packages: string[]): Promise<unknown>;
}

/** An empty npm project outside the checkout, which lasts as long as `use` takes. */
export async function inEmptyProject<T>(use: (project: Project) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "ucl user-"));
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  const install = (...packages: string[]) =>
    execa("npm", ["install", "--no-audit", "--no-fund", ...packages], { cwd: folder });
  try {
    return await use({ folder, install });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Packs the checkout, as it was last built, into a folder, and gives the tarball's path. */
export async function packTarball(folder: string): Promise<string> {
  const { stdout } = await execa("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder]);
  return join(folder, stdout.trim().split("\n").at(-1) ?? "");
}
