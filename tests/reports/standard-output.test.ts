import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { CLI, scratchFolder } from "../support/cli.ts";
import { xmlElements } from "./readers.ts";

const DEMO = "demo --only 'health.*,state.shape,envelope.*' --junit j.xml";

async function inShell(line) {
  const cwd = scratchFolder();
  const script = `ucl() { "$0" "$CLI" "$@"; }; ${line}; exit "\${PIPESTATUS[0]}"`;
  const env = { CLI, GITHUB_ACTIONS: undefined, GITHUB_STEP_SUMMARY: undefined };
  const ran = await execa("bash", ["-c", script, process.execPath], { cwd, env, reject: false });
  return { ...ran, junit: () => xmlElements(readFileSync(join(cwd, "j.xml"), "utf8")) };
}

describe.runIf(process.platform === "linux")("standard output", () => {
  test.for([`${DEMO} --json -`, `${DEMO} --json /dev/stdout`, DEMO])("that is full ends %s with 2", async (args) => {
    const { exitCode, stderr, junit } = await inShell(`ucl ${args} >/dev/full`);
    expect({ exitCode, stderr }).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("cannot be written") });
    expect(junit().find(({ tag }) => tag === "error").text).toContain("Standard output cannot be written");
  });

  test("that takes only a part is no success", async () => {
    expect((await inShell("ulimit -f 2; ucl list --json >list.json")).exitCode).toBe(2);
  });

  test.for(["2>&1 | head -1", "2>&1 | true", "2>/dev/full"])("with %s leaves the verdict as it is", async (rest) => {
    const { exitCode, junit } = await inShell(`ucl ${DEMO} --json - ${rest}`);
    expect(exitCode).toBe(0);
    expect(junit()[0]).toMatchObject({ failures: "0", errors: "0" });
  });
});
