import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT, scratchFolder } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { paste } from "../support/paste.ts";
import { runAction } from "./action-runner.ts";

const [steps, upload, gitlab] = codeBlocks("docs/ci.md", "yaml").map((block) => parse(block));

// These test the recipes, and not the sidecar.
const ONE_CHECK_A_PROFILE = "--only auth.query,invoke.result-shape,shutdown.exits";

function pythonProject() {
  const cwd = scratchFolder();
  cpSync(join(ROOT, "fixtures/python-sidecar"), cwd, { recursive: true });
  return cwd;
}

describe.skipIf(process.platform === "win32")("the CI guide", () => {
  test("has a recipe for GitHub that passes, with a summary and every report", async () => {
    const cwd = pythonProject();
    const ran = await runAction({ ...steps.at(-1).with, args: ONE_CHECK_A_PROFILE }, { cwd });
    expect(ran, ran.stdout).toMatchObject({ exitCode: 0, output: "verdict=conforms\n" });
    expect(ran.summary).toContain("core, invoke, lifecycle.");
    expect(readdirSync(join(cwd, upload[0].with.path))).toHaveLength(5);
  });

  test("has a recipe for GitLab that passes, and writes the report that it names", async () => {
    const cwd = pythonProject();
    const { script, artifacts } = gitlab.conformance;
    const ran = await paste(`${script.join("\n")} ${ONE_CHECK_A_PROFILE}`, { cwd });
    expect(ran.exitCode, ran.all).toBe(0);
    expect(existsSync(join(cwd, artifacts.reports.junit))).toBe(true);
  });

  test("has commands that adopt the gate while a check fails", async () => {
    const cwd = pythonProject();
    const server = join(cwd, "server.py");
    writeFileSync(server, readFileSync(server, "utf8").replaceAll('"session"', '"other"'));
    const commands = codeBlocks("docs/ci.md", "sh")[0].replaceAll("\n", ` ${ONE_CHECK_A_PROFILE}\n`);
    const ran = await paste(commands, { cwd });
    expect(ran.exitCode, ran.all).toBe(0);
    expect(parse(readFileSync(join(cwd, "ucl-baseline.yml"), "utf8"))).toEqual({
      "auth.query": { scopes: expect.arrayContaining([expect.stringContaining("GET /health")]) },
    });
  });
});
