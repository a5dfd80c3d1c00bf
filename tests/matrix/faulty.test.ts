// The mutation matrix: every check is seen to fail on a sidecar that breaks its requirement, and to pass without the defect.
import { describe, expect, test } from "vitest";
import { CHECKS } from "../../harness/sidecar/checks/index.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import { SIDECAR_REQUIREMENTS } from "../../specs/requirements/index.ts";
import { DEFECTS } from "../subjects/faulty-sidecars/index.ts";
import { checkVariant, inFolder, serveCommand } from "../support/sidecars.ts";

const requirementOf = (id) => SIDECAR_REQUIREMENTS.find((requirement) => requirement.id === id);
const sortedIds = (items) => items.map(({ id }) => id).sort();
// Only Linux answers on 127.0.0.2.
const canRunHere = (id) => id !== "auth.loopback-only" || process.platform === "linux";

/** Runs one check on the mock's base, with the defect of that index or with none. */
async function resultOf(id, options, ...defect) {
  const run = { only: [id], ...options };
  const report = await (requirementOf(id).profile === "lifecycle"
    ? inFolder((cwd) => checkSidecar({ ...run, start: serveCommand(...defect), cwd }))
    : checkVariant(DEFECTS[defect[0]]?.options, run));
  return { verdict: report.verdict, ...report.checks.find((check) => check.id === id) };
}

test("every requirement has exactly one check", () => {
  expect(sortedIds(CHECKS)).toEqual(sortedIds(SIDECAR_REQUIREMENTS));
});

test("every check has a faulty sidecar", () => {
  expect([...new Set(DEFECTS.map(({ breaks }) => breaks))].sort()).toEqual(sortedIds(CHECKS));
});

describe.concurrent("by itself, on a correct sidecar", () => {
  test.for(sortedIds(CHECKS).filter(canRunHere))("%s passes", async (id) => {
    expect(await resultOf(id, { strict: true })).toMatchObject({ status: "pass", verdict: "conforms" });
  });
});

describe.concurrent("on a faulty sidecar", () => {
  for (const [index, { breaks, does }] of DEFECTS.entries()) {
    test.runIf(canRunHere(breaks))(`${breaks} catches one that ${does}`, async () => {
      const result = await resultOf(breaks, { timeoutMs: 2500, strict: true }, index);
      const status = requirementOf(breaks).level === "must" ? "fail" : "warn";
      expect(result).toMatchObject({ status, verdict: "fails" });
    });
  }
});
