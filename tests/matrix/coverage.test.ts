import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKS } from "../../harness/sidecar/checks/index.ts";
import { SIDECAR_REQUIREMENTS } from "../../specs/requirements/index.ts";
import { DEFECTS } from "../subjects/faulty-sidecars/index.ts";
import { ROOT } from "../support/cli.ts";

const sortedIds = (items) => items.map(({ id }) => id).sort();

test("every requirement has exactly one check", () => {
  expect(sortedIds(CHECKS)).toEqual(sortedIds(SIDECAR_REQUIREMENTS));
});

test("every check has a faulty sidecar", () => {
  expect([...new Set(DEFECTS.map(({ breaks }) => breaks))].sort()).toEqual(sortedIds(CHECKS));
});

test.for(["specs/requirements/sidecar", "tests/subjects/faulty-sidecars"])(
  "%s files each id under its topic",
  (folder) => {
    const files = readdirSync(join(ROOT, folder), { recursive: true }).filter((name) => name.endsWith(".ts"));
    const isFiled = (id) =>
      files
        .filter((name) => name.split(/[./\\]/)[0] === id.split(".")[0])
        .some((name) => readFileSync(join(ROOT, folder, name), "utf8").includes(`"${id}"`));
    expect(sortedIds(CHECKS).filter((id) => !isFiled(id))).toEqual([]);
  },
);
