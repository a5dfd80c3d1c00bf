import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/cli.ts";
import { ACTION, runAction } from "./action-runner.ts";

/** A checkout of the action whose CLI prints what it was given. */
function echoingCheckout() {
  const checkout = scratchFolder();
  mkdirSync(join(checkout, "dist/bin"), { recursive: true });
  writeFileSync(
    join(checkout, "dist/bin/ucl-conformance.js"),
    `console.log(JSON.stringify({ args: process.argv.slice(2), token: process.env.UCL_TOKEN }));
     process.exitCode = Number(process.env.EXIT ?? 0);`,
  );
  return checkout;
}

describe.skipIf(process.platform === "win32")("the action", () => {
  test("puts no expression in a script", () => {
    for (const { run } of ACTION.runs.steps) expect(run).not.toContain("${{");
  });

  test("hands each input over as text", async () => {
    const cwd = scratchFolder();
    const text = `-x "a" 'b' $(touch made) \`touch made\`; *\nsecond line`;
    const inputs = { start: text, target: text, token: text, baseline: text, require: text, strict: true };
    const args = `--skip 'auth.*'\n--probe 'tool={"a": 1}' $HOME *`;
    const given = JSON.parse((await runAction({ ...inputs, args }, { checkout: echoingCheckout(), cwd })).stdout);

    expect(given.token).toBe(text);
    expect(given.args.filter((word) => !word.includes("=ucl-reports/"))).toEqual([
      ...["--skip", "auth.*", "--probe", 'tool={"a": 1}', "$HOME", "*", "--strict"],
      ...[`--start=${text}`, `--baseline=${text}`, `--require=${text}`, "--", text],
    ]);
    expect(existsSync(join(cwd, "made"))).toBe(false);
  });

  test("keeps the backslashes, the empty words and the lines of args", async () => {
    const args = ` reducer src\\fold.ts "C:\\my dir\\" '' a"b c"'d\ne' \\\\ `;
    const given = JSON.parse((await runAction({ args }, { checkout: echoingCheckout() })).stdout);
    expect(given.args.slice(0, -5)).toEqual(["reducer", "src\\fold.ts", "C:\\my dir\\", "", "ab cd\ne", "\\\\"]);
  });

  test.each([
    [0, "conforms"],
    [1, "fails"],
    [2, "error"],
    [3, "incomplete"],
    [137, "error"],
  ])("passes exit code %i on, with the verdict %s", async (exitCode, verdict) => {
    const ran = await runAction({}, { checkout: echoingCheckout(), env: { EXIT: String(exitCode) } });
    expect(ran).toMatchObject({ exitCode, output: `verdict=${verdict}\n` });
  });

  test.each([{ strict: "yes" }, { args: "--only 'auth" }])("refuses %o", async (inputs) => {
    const ran = await runAction(inputs, { checkout: echoingCheckout() });
    expect(ran).toMatchObject({ exitCode: 2, stdout: expect.stringMatching(/^::error::The input/) });
  });

  test("builds a fresh checkout in its own folder", async () => {
    const [checkout, tools] = [scratchFolder(), scratchFolder()];
    writeFileSync(join(tools, "npm"), '#!/bin/sh\necho "$1 $2" >>npm.log\n', { mode: 0o755 });
    await runAction({}, { checkout, env: { PATH: tools + delimiter + process.env.PATH } });
    expect(readFileSync(join(checkout, "npm.log"), "utf8")).toBe("ci --include=dev\nrun build\n");
  });
});
