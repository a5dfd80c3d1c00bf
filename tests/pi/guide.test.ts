import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { codeBlocks, consumerProject } from "../support/docs.ts";

test("the guide's typed client compiles, refuses a wrong field, and runs", async () => {
  const cwd = consumerProject("@types");
  const typo = "// @ts-expect-error\ntodos[0]?.titel;\n";
  writeFileSync(join(cwd, "example.ts"), codeBlocks("docs/pi.md", "ts")[0] + typo);
  await execa({
    preferLocal: true,
  })`tsc --ignoreConfig --strict --skipLibCheck --module nodenext --types node ${join(cwd, "example.ts")}`;
  expect((await execa(process.execPath, ["example.js"], { cwd })).stdout).toBe("Ship it\npending");
});
