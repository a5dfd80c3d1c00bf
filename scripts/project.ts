// How the scripts try the package: in a project of its own, and as a process.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";

export const CLI = resolve("dist/bin/ucl-conformance.js");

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

/** Waits until a program prints a line that fits `ready`, gives `use` the part that fits, and then stops the program. */
export async function whileServing<T>(
  program: AsyncIterable<string> & { kill(): void },
  ready: RegExp,
  use: (found: string) => Promise<T>,
): Promise<T> {
  let used: { result: T } | undefined;
  // To leave the loop would cut off what the program prints as it stops.
  for await (const line of program) {
    const found = ready.exec(line)?.[0];
    if (found) used ??= { result: await use(found).finally(() => program.kill()) };
  }
  if (!used) throw new Error(`The program ended with no line like ${ready}`);
  return used.result;
}
