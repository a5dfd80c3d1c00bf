import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { REPORT_FORMATS } from "../../bin/commands/report-flags.ts";
import { validatorFor } from "../../specs/compile-validator.ts";
import reportSchema from "../../specs/schemas/report.json" with { type: "json" };
import { CLI, cli, ROOT, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { xmlElements } from "./readers.ts";

const BAD_CAPTURE = join(ROOT, "tests/subjects/conversations/bad-schema.jsonl");

test.each([
  ["a sidecar that cannot be found", [], "No sidecar has published"],
  ["a usage error that comes before the flags", ["reducer", "--runs", "many"], "It must be a whole number"],
])("%s is the cause in every report, and none reads as a pass", async (_name, args, cause) => {
  const cwd = scratchFolder();
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: join(cwd, "summary") };
  const ran = await command([...args, ...REPORT_FORMATS.flatMap((format) => [`--${format}`, format])], { cwd, env });
  const [json, junit, html, markdown, badge, summary] = [...REPORT_FORMATS, "summary"].map((name) =>
    readFileSync(join(cwd, name), "utf8"),
  );

  expect(ran).toMatchObject({ exitCode: 2, stdout: expect.stringMatching(/^::error title=could not test::/) });
  for (const text of [ran.stderr, ran.stdout, json, junit, html, markdown, summary]) expect(text).toContain(cause);
  expect(validatorFor(reportSchema)(JSON.parse(json))).toEqual([]);
  expect(JSON.parse(json).verdict).toBe("incomplete");
  expect(xmlElements(junit)[0]).toMatchObject({ tests: "1", errors: "1" });
  for (const text of [markdown, badge]) expect(text).toContain("could not test");
});

test.each([
  ["validate --json *.sse", "data: {}\n\n", ["validate", "--json", "mine", "other"]],
  ["the same with one capture", "data: {}\n\n", ["validate", "--json", "mine"]],
  ["an input that is empty", "", ["validate", "mine", "--json=./mine"]],
  ["the source of --start", "print()\n", ["--start", "python3 mine", "--json", "mine"]],
])("%s costs no file", async (_name, text, args) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "mine"), text);
  expect((await command(args, { cwd })).exitCode).toBe(2);
  expect(readFileSync(join(cwd, "mine"), "utf8")).toBe(text);
});

test("a command whose --json is a switch writes no file", async () => {
  const cwd = scratchFolder();
  expect((await cli(["list", "--json", "nothing"], { cwd })).exitCode).toBe(2);
  expect(readdirSync(cwd)).toEqual([]);
});

test.skipIf(process.platform === "win32")("a baseline that cannot be written in full stays whole", async () => {
  const cwd = scratchFolder();
  const text = `# ${"x".repeat(5000)}\n`;
  writeFileSync(join(cwd, "known.yml"), text);
  const command = [process.execPath, CLI, "validate", BAD_CAPTURE, "--baseline", "known.yml", "--update-baseline"];
  const env = { GITHUB_STEP_SUMMARY: undefined };
  const ran = await execa("bash", ["-c", 'ulimit -f 2; exec "$@"', "-", ...command], { cwd, env, reject: false });
  expect(ran).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("known.yml cannot be written") });
  expect(readFileSync(join(cwd, "known.yml"), "utf8")).toBe(text);
  expect(readdirSync(cwd)).toEqual(["known.yml"]);
});
