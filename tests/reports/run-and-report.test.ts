import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { runAndReport } from "../../bin/output/reporting.ts";
import { scratchFolder } from "../support/cli.ts";
import { check, FAILURE, report } from "./samples.ts";

let output;
let file;

beforeEach(() => {
  const folder = scratchFolder();
  file = (name) => join(folder, name);
  output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    vi.spyOn(process[stream], "write").mockImplementation((text) => (output[stream] += text));
  }
  vi.stubEnv("GITHUB_ACTIONS", undefined);
  vi.stubEnv("GITHUB_STEP_SUMMARY", undefined);
  vi.stubEnv("NO_COLOR", "1");
});

afterEach(() => {
  process.exitCode = undefined;
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

async function exitCodeOf(flags, checks, more) {
  await runAndReport(flags, async (onProgress) => {
    for (const result of checks) onProgress({ type: "check-ended", result });
    return report(checks, more);
  });
  return process.exitCode;
}

test("each verdict has its exit code", async () => {
  expect(await exitCodeOf({}, [check("a", "warn")])).toBe(0);
  expect(await exitCodeOf({}, [FAILURE])).toBe(1);
  expect(await exitCodeOf({}, [check("a", "pass")], { lacking: ["invoke"] })).toBe(3);
});

test("a baseline is created, excuses its failure, goes stale and is emptied", async () => {
  const baseline = file("new folder/known.yml");
  const fixed = [check(FAILURE.id, "pass")];
  expect(await exitCodeOf({ baseline, updateBaseline: true }, [FAILURE])).toBe(0);
  expect(output.stdout).toContain("1 added, 0 removed\n  + auth.bearer");

  output.stdout = "";
  expect(await exitCodeOf({ baseline }, [FAILURE])).toBe(0);
  expect(output.stdout).toMatch(/^known auth.bearer\n.*1 known failure/s);
  expect(await exitCodeOf({ baseline }, fixed)).toBe(1);
  expect(output.stdout).toContain("remove it from the baseline");
  expect(await exitCodeOf({ baseline, updateBaseline: true }, fixed)).toBe(0);
  expect(await exitCodeOf({ baseline }, [FAILURE])).toBe(1);
});

test.each([
  ["a missing baseline", () => ({ baseline: file("none.yml") }), /does not exist/],
  ["a bad baseline", () => ({ baseline: file("input.jsonl"), updateBaseline: true }), /input.jsonl:1: /],
  ["--update-baseline alone", () => ({ updateBaseline: true }), /needs a file/],
  ["a report below a file", () => ({ html: file("input.jsonl/report.html") }), /--html .* cannot be written/],
  ["a folder as a report", () => ({ junit: file("folder") }), /--junit .* cannot be written/],
  ["an input as a report", () => ({ json: file("input.jsonl") }), /would overwrite/],
  ["two reports on standard output", () => ({ json: "-", junit: "-" }), /Only one/],
])("%s is refused before the run", async (_name, flags, message) => {
  writeFileSync(file("input.jsonl"), "precious");
  mkdirSync(file("folder"));
  const run = vi.fn();
  await expect(runAndReport(flags(), run)).rejects.toThrow(message);
  expect(run).not.toHaveBeenCalled();
  expect(readFileSync(file("input.jsonl"), "utf8")).toBe("precious");
});

test("a run that dies leaves no earlier report", async () => {
  const flags = { json: file("a/b/report.json"), badge: file("c/badge.svg") };
  await exitCodeOf(flags, [check("a", "pass")]);
  expect(Object.values(flags).map(existsSync)).toEqual([true, true]);
  await expect(runAndReport(flags, () => Promise.reject(new Error("died")))).rejects.toThrow("died");
  expect(Object.values(flags).map(existsSync)).toEqual([false, false]);
});

test("a report on standard output is alone there", async () => {
  await exitCodeOf({ json: "-" }, [FAILURE]);
  expect(JSON.parse(output.stdout)).toEqual(report([FAILURE]));
  expect(output.stderr).toContain("fails: 1 failed");
});

test("on GitHub Actions a run is annotated and adds to the step summary", async () => {
  vi.stubEnv("GITHUB_ACTIONS", "true");
  vi.stubEnv("GITHUB_STEP_SUMMARY", file("summary.md"));
  writeFileSync(file("summary.md"), "Earlier\n");
  await exitCodeOf({}, [FAILURE]);
  expect(output.stdout).toMatch(/^::error title=auth.bearer::GET/m);
  expect(readFileSync(file("summary.md"), "utf8")).toMatch(/^Earlier\n## .*fails/);
});
