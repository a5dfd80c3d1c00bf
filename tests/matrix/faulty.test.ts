// The mutation matrix: every check is seen to fail on a sidecar that breaks its requirement, and to pass without the defect.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKS } from "../../harness/sidecar/checks/index.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import { SIDECAR_REQUIREMENTS } from "../../specs/requirements/index.ts";
import { DEFECTS } from "../subjects/faulty-sidecars/index.ts";
import { ROOT } from "../support/cli.ts";
import { checkVariant, inFolder, resultOf, SLOW_CHECKS, serveCommand } from "../support/sidecars.ts";

const requirementOf = (id) => SIDECAR_REQUIREMENTS.find((requirement) => requirement.id === id);
const sortedIds = (items) => items.map(({ id }) => id).sort();

/** Runs one check on the mock's core, with the defect of that index or with none. */
async function judge(id, options, ...defect) {
  const run = { only: [id], strict: true, slow: SLOW_CHECKS.includes(id), ...options };
  const report = await (requirementOf(id).profile === "lifecycle"
    ? inFolder((cwd) => checkSidecar({ ...run, start: serveCommand(...defect), cwd }))
    : checkVariant(DEFECTS[defect[0]]?.options, run));
  return { verdict: report.verdict, ...resultOf(report, id) };
}

test("every requirement has exactly one check", () => {
  expect(sortedIds(CHECKS)).toEqual(sortedIds(SIDECAR_REQUIREMENTS));
});

test("every check has a faulty sidecar", () => {
  expect([...new Set(DEFECTS.map(({ breaks }) => breaks))].sort()).toEqual(sortedIds(CHECKS));
});

test.for(["specs/requirements/sidecar", "harness/sidecar/checks", "tests/subjects/faulty-sidecars"])(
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

/** One that keeps the process busy would stall the others, so these run one at a time, after the rest. */
const isHeavy = ({ id, crowded }) =>
  crowded || /no-loss|conversation.prompt|stalled-reader|frees-streams|sustained/.test(id);
/** Those that wait longest start first. */
const rank = (check) => (isHeavy(check) ? 2 : SLOW_CHECKS.includes(check.id) ? 0 : 1);

for (const check of CHECKS.toSorted((a, b) => rank(a) - rank(b))) {
  const { id } = check;
  const options = { concurrent: !isHeavy(check) };
  test(`${id} passes by itself on a correct sidecar`, options, async () => {
    expect(await judge(id)).toMatchObject({ status: "pass", verdict: "conforms" });
  });
  for (const [index, { breaks, does, reason }] of DEFECTS.entries()) {
    // Only Linux answers on 127.0.0.2.
    if (breaks !== id || (reason.includes("127.0.0.2") && process.platform !== "linux")) continue;
    test(`${id} catches a sidecar that ${does}`, options, async () => {
      const { status, verdict, message } = await judge(id, { timeoutMs: 2500 }, index);
      expect(message).toContain(reason);
      expect([status, verdict]).toEqual([requirementOf(id).level === "must" ? "fail" : "warn", "fails"]);
    });
  }
}
