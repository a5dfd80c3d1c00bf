import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { REPORT_FORMATS } from "../../bin/commands/report-flags.ts";
import { runAndReport } from "../../bin/output/reporting.ts";
import { readBaseline } from "../../harness/report/index.ts";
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
  await runAndReport(flags, async ({ onProgress }) => {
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
  expect(await exitCodeOf({ baseline, verbose: true }, [FAILURE])).toBe(0);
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

test("a run that dies leaves no earlier report to be taken for its own", async () => {
  const flags = Object.fromEntries(REPORT_FORMATS.map((format) => [format, file(`new/${format}`)]));
  const texts = () => Object.values(flags).map((path) => readFileSync(path, "utf8"));
  await exitCodeOf(flags, [check("a", "pass")]);
  const earlier = texts();
  await expect(runAndReport(flags, () => Promise.reject(new Error("died")))).rejects.toThrow("died");
  for (const text of texts()) expect(text).toMatch(/could not test|stopped before it had a verdict/i);

  await exitCodeOf(flags, [check("a", "pass")]);
  expect(texts()).toEqual(earlier);
});

test.each([
  ["capture.sse", "data: {}\n\n"],
  ["reducer.py", "import sys\n"],
  ["report.json", '{"version": 1, "name": "mine"}'],
  ["junit.xml", '<?xml version="1.0"?>\n<testsuites name="pytest"/>'],
  ["notes", "Mine\n\n## ✅ UCL conformance: conforms\n"],
])("%s is no report, whatever its name, and stays as it is", async (name, text) => {
  writeFileSync(file(name), text);
  await expect(exitCodeOf({ json: file(name) }, [FAILURE])).rejects.toThrow("would overwrite");
  expect(readFileSync(file(name), "utf8")).toBe(text);
});

test("an empty file and a device take a report, whatever their names", async () => {
  writeFileSync(file("empty.jsonl"), "\n");
  expect(await exitCodeOf({ json: file("empty.jsonl"), junit: devNull, html: devNull }, [FAILURE])).toBe(1);
  expect(JSON.parse(readFileSync(file("empty.jsonl"), "utf8")).verdict).toBe("fails");
});

test.skipIf(process.platform === "win32")("links and modes are kept, and nothing else is left", async () => {
  writeFileSync(file("private.yml"), "", { mode: 0o600 });
  symlinkSync("private.yml", file("known.yml"));
  symlinkSync("to-be-made.json", file("report.json"));
  await exitCodeOf({ baseline: file("known.yml"), updateBaseline: true, json: file("report.json") }, [FAILURE]);
  expect(readFileSync(file("private.yml"), "utf8")).toBe("auth.bearer:\n");
  expect(statSync(file("private.yml")).mode & 0o777).toBe(0o600);
  expect(readdirSync(file("")).sort()).toEqual(["known.yml", "private.yml", "report.json", "to-be-made.json"]);
});

test("shards that update one baseline at once all keep their entries", async () => {
  const flags = { baseline: file("known.yml"), updateBaseline: true };
  const ids = ["auth.bearer", "auth.body", "auth.query", "auth.missing-token"];
  await Promise.all(ids.map((id) => exitCodeOf(flags, [check(id, "fail")])));
  expect([...(await readBaseline(flags.baseline)).keys()].sort()).toEqual(ids.sort());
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

test("the step summary as a target keeps what it held, and gets the report once", async () => {
  vi.stubEnv("GITHUB_STEP_SUMMARY", file("summary.md"));
  writeFileSync(file("summary.md"), "Earlier\n");
  await exitCodeOf({ markdown: file("summary.md") }, [FAILURE]);
  expect(readFileSync(file("summary.md"), "utf8").match(/^Earlier|^## /gm)).toEqual(["Earlier", "## "]);
});
