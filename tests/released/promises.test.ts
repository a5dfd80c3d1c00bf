// `saved/` was written by the release, through `save.ts`. A change that needs one of its files edited breaks a promise.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  applyBaseline,
  readBaseline,
  toHtml,
  toJson,
  toJUnit,
  toMarkdown,
  toText,
} from "../../harness/report/index.ts";
import reportSchema from "../../specs/schemas/report.json" with { type: "json" };
import { validatorFor } from "../../specs/validator.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { play } from "./playing.ts";
import { surfaceOf } from "./surface.ts";

const SAVED = join(ROOT, "tests/released/saved");
const saved = (name) => readFileSync(join(SAVED, name), "utf8");

test("every export, type, schema, command, flag, check, fixture tool and route is still there", async () => {
  const now = new Set(await surfaceOf(ROOT));
  const promised = saved("surface.txt").trimEnd().split("\n");
  expect(promised.filter((line) => !now.has(line))).toEqual([]);
});

test.each(["scenario", "recording"])("the %s plays as it did", async (name) => {
  expect(await play(ROOT, join(SAVED, `${name}.yaml`))).toMatchObject(JSON.parse(saved(`${name}-played.json`)));
});

test("the report matches the schema, and each format shows what it found", () => {
  const report = JSON.parse(saved("report.json"));
  expect(validatorFor(reportSchema)(report)).toEqual([]);
  expect(JSON.parse(toJson(report))).toEqual(report);
  const unexcused = applyBaseline(report, new Map());
  const findings = report.checks.flatMap(({ findings = [] }) => findings);
  expect(findings).not.toEqual([]);
  for (const format of [toText, toMarkdown, toJUnit, toHtml]) {
    for (const { file, line, path } of findings) expect(format(unexcused)).toContain(`${file}:${line}: ${path}`);
  }
});

test("the baseline keeps its entries and reasons", async () => {
  expect(Object.fromEntries(await readBaseline(join(SAVED, "baseline.yml")))).toEqual({
    "stream.schema": { reason: "The old adapter writes null", flaky: false },
    "auth.bearer": { reason: "Races", flaky: true },
    "stream.duplicate-call": { flaky: false },
  });
});

test("the command that saved them still conforms, replaces the reports and leaves the baseline alone", async () => {
  const cwd = scratchFolder();
  cpSync(SAVED, cwd, { recursive: true });
  const reports = ["--json=report.json", "--junit=junit.xml", "--markdown=report.md", "--badge=badge.svg"];
  const ran = await cli(["validate", "capture.jsonl", "--baseline=baseline.yml", "--update-baseline", ...reports], {
    cwd,
  });
  expect(ran.exitCode, ran.all).toBe(0);
  expect(readFileSync(join(cwd, "baseline.yml"), "utf8")).toBe(saved("baseline.yml"));
});
