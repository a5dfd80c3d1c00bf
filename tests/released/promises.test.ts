// Each folder was written by that release, through `save.ts`. A change that needs one of its files edited breaks a promise.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  applyBaseline,
  readBaseline,
  toHtml,
  toJson,
  toJUnit,
  toMarkdown,
  toText,
} from "../../harness/report/index.ts";
import { validatorFor } from "../../specs/compile-validator.ts";
import reportSchema from "../../specs/schemas/report.json" with { type: "json" };
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { play } from "./playing.ts";
import { surfaceOf } from "./surface.ts";

/** By release, what it wrote into the baseline for the check that failed anew. */
const RELEASES = {
  "4ad9d1d": { flaky: false },
  "05bda69": { flaky: false, scopes: ['capture.jsonl: call "c1"'] },
};
const FORMATS = [toText, toMarkdown, toJUnit, toHtml];
const folderOf = (release) => join(ROOT, "tests/released", release);

test("every export, type, schema, command, flag, check, fixture tool and route is still there", async () => {
  const now = new Set(await surfaceOf(ROOT));
  const promised = Object.keys(RELEASES).flatMap((release) =>
    readFileSync(join(folderOf(release), "surface.txt"), "utf8")
      .trimEnd()
      .split("\n"),
  );
  expect(promised.filter((line) => !now.has(line))).toEqual([]);
});

describe.each(Object.entries(RELEASES))("of %s", (release, newEntry) => {
  const folder = folderOf(release);
  const saved = (name) => readFileSync(join(folder, name), "utf8");

  test.each(["scenario", "recording"])("the %s plays as it did", async (name) => {
    expect(await play(ROOT, join(folder, `${name}.yaml`))).toMatchObject(JSON.parse(saved(`${name}-played.json`)));
  });

  test.each(readdirSync(folder).filter((name) => /^report.*json$/.test(name)))(
    "%s matches the schema, and each format shows what it found",
    (name) => {
      const report = JSON.parse(saved(name));
      expect(validatorFor(reportSchema)(report)).toEqual([]);
      expect(JSON.parse(toJson(report))).toEqual(report);
      const unexcused = report.error ? report : applyBaseline(report, new Map());
      const found = report.checks
        .filter(({ status }) => status === "fail" || status === "warn")
        .flatMap(({ id, findings }) => findings?.map(({ file, line, path }) => `${file}:${line}: ${path}`) ?? id)
        .concat(report.error?.message ?? []);
      expect(found).not.toEqual([]);
      for (const format of FORMATS) for (const text of found) expect(format(unexcused)).toContain(text);
    },
  );

  test("the baseline keeps its entries and reasons", async () => {
    expect(Object.fromEntries(await readBaseline(join(folder, "baseline.yml")))).toEqual({
      "stream.schema": { reason: "The old adapter writes null", flaky: false },
      "auth.bearer": { reason: "Races", flaky: true },
      "stream.duplicate-call": newEntry,
    });
  });

  test("the command that saved them still conforms, replaces the reports and leaves the baseline alone", async () => {
    const cwd = scratchFolder();
    cpSync(folder, cwd, { recursive: true });
    const reports = ["--json=report.json", "--junit=junit.xml", "--markdown=report.md", "--badge=badge.svg"];
    const ran = await cli(["validate", "capture.jsonl", "--baseline=baseline.yml", "--update-baseline", ...reports], {
      cwd,
    });
    expect(ran.exitCode, ran.all).toBe(0);
    expect(readFileSync(join(cwd, "baseline.yml"), "utf8")).toBe(saved("baseline.yml"));
  });
});
