import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT, scratchFolder } from "../support/cli.ts";

test.for([
  ["harness", 'import "../mock-server/sidecar.ts";', true],
  ["harness", 'await import("../fixtures/tools/index.ts");', true],
  ["mock-server", 'export * from "../harness/text/words.ts";', true],
  ["specs", 'import "../harness/text/words.ts";', true],
  ["specs", 'import "node:fs/promises";', true],
  ["bin", 'import "../scripts/build.ts";', true],
  ["harness", 'import "../specs/report.ts";', false],
])("in %s, the linter looks at %s", async ([folder, line, refused]) => {
  const cwd = scratchFolder();
  copyFileSync(join(ROOT, "biome.json"), join(cwd, "biome.json"));
  mkdirSync(join(cwd, folder));
  writeFileSync(join(cwd, folder, "sample.ts"), `${line}\n`);
  const options = { cwd, reject: false, all: true, preferLocal: true, localDir: ROOT };
  const { all, failed } = await execa("biome", ["lint", "--vcs-enabled=false", folder], options);
  expect([failed, all.includes("noRestrictedImports")]).toEqual([refused, refused]);
});
