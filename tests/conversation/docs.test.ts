import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { shellCommand } from "../../harness/text/words.ts";
import { VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { CLI, cli, ROOT } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";

const commands = ["docs/reducers.md", "docs/validate.md"].flatMap((page) =>
  codeBlocks(page, "sh").flatMap((block) => block.trim().split("\n")),
);

test.each(commands)("%s conforms", async (command) => {
  const runnable = command
    .replace("ucl-conformance", shellCommand([process.execPath, CLI]))
    .replace("src/reducer.ts", "specs/conversation/index.ts --only 'seq.*'");
  expect((await execa(runnable, { shell: true, cwd: ROOT })).stdout).toContain("conforms");
});

test.each(["docs/reducers.md", "docs/validate.md"].flatMap((page) => codeBlocks(page, "js")))(
  "example %# runs",
  async (input) => {
    const run = await execa(process.execPath, ["--input-type=module"], { input, cwd: ROOT, reject: false });
    expect(run).toMatchObject({ exitCode: 0, stderr: "" });
  },
);

test("the page on validate shows a real finding, and every rule", async () => {
  const finding = codeBlocks("docs/validate.md", "text")[0].trim();
  expect((await cli(["validate", finding.split(":")[0]], { cwd: ROOT })).stdout).toContain(finding);
  const rows = readFileSync(join(ROOT, "docs/validate.md"), "utf8").matchAll(/^\| `([\w.-]+)` +\|/gm);
  expect([...rows].map(([, id]) => id)).toEqual(VALIDATE_REQUIREMENTS.map(({ id }) => id));
});
