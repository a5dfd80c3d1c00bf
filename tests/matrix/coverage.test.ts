import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKS } from "../../harness/sidecar/checks/index.ts";
import { SIDECAR_REQUIREMENTS, SIDECAR_SECTIONS } from "../../specs/requirements/index.ts";
import { DEFECTS } from "../subjects/faulty-sidecars/index.ts";
import { ROOT } from "../support/cli.ts";

const sortedIds = (items) => items.map(({ id }) => id).sort();

test("every requirement has exactly one check", () => {
  expect(sortedIds(CHECKS)).toEqual(sortedIds(SIDECAR_REQUIREMENTS));
});

test("every check has a faulty sidecar", () => {
  expect([...new Set(DEFECTS.map(({ breaks }) => breaks))].sort()).toEqual(sortedIds(CHECKS));
});

test("each faulty sidecar is filed under its topic", () => {
  const textOf = (topic) => readFileSync(join(ROOT, "tests/subjects/faulty-sidecars", `${topic}.ts`), "utf8");
  expect(sortedIds(CHECKS).filter((id) => !textOf(id.split(".")[0]).includes(`"${id}"`))).toEqual([]);
});

test.for(Object.entries(SIDECAR_SECTIONS))("the requirements of the section %s are in its file", ([name, section]) => {
  const text = readFileSync(join(ROOT, "specs/requirements/sidecar", `${name}.ts`), "utf8");
  expect(sortedIds(section).filter((id) => !text.includes(`"${id}"`))).toEqual([]);
});
