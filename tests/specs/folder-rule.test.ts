import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT, scratchFolder } from "../support/cli.ts";

test.for([
  ["harness", 'import "../mock-server/index.ts";', true],
  ["harness", 'await import("../fixtures/tools/index.ts");', true],
  ["mock-server", 'export * from "../harness/text/words.ts";', true],
  ["specs", 'import "../harness/text/words.ts";', true],
  ["specs", 'import "node:fs/promises";', true],
  ["bin", 'import "../scripts/build.ts";', true],
  ["mock-server/core", 'import "node:crypto";', true],
  ["mock-server/core", 'import "../scenario/player.ts";', true],
  ["mock-server/behaviour", 'import "express";', true],
  ["mock-server/control", 'import "../node/server.ts";', true],
  ["client", 'import "node:fs";', true],
  ["harness", 'import "./neighbour.ts";', true],
  ["mock-server/node", 'import "node:fs";', false],
  ["harness", 'import "../specs/report.ts";', false],
])("in %s, the linter looks at %s", async ([folder, line, refused]) => {
  const cwd = scratchFolder();
  copyFileSync(join(ROOT, "biome.json"), join(cwd, "biome.json"));
  mkdirSync(join(cwd, folder), { recursive: true });
  writeFileSync(join(cwd, folder, "neighbour.ts"), 'import "./sample.ts";\n');
  writeFileSync(join(cwd, folder, "sample.ts"), `${line}\n`);
  const options = { cwd, reject: false, all: true, preferLocal: true, localDir: ROOT };
  const { all, failed } = await execa("biome", ["lint", "--vcs-enabled=false", folder], options);
  expect([failed, /noRestrictedImports|noNodejsModules|noImportCycles/.test(all)]).toEqual([refused, refused]);
});
