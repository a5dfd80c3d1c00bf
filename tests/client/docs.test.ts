import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { ROOT, scratchFolder } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { mockAndClient } from "./support.ts";

const examples = codeBlocks("docs/client.md", "js").map((code, index) => [index + 1, code]);

it.each(examples)("example %i of docs/client.md prints what it says, and exits", async (_, input) => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/ucl-conformance"), "junction");
  await mockAndClient({ cwd });
  const { stdout } = await execa(process.execPath, ["--input-type=module"], { cwd, input, env: { FORCE_COLOR: "0" } });
  expect(stdout).toBe(/console\.log\(.*\/\/ (.*)/.exec(input)[1]);
});
