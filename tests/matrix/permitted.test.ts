// The converse of the matrix: nothing that the protocol allows is reported. `npm run matrix` tries each freedom alone.
import { describe, expect, test } from "vitest";
import { FREEDOMS, using } from "../subjects/permitted-sidecars/index.ts";
import { mergeLiveEvents } from "../subjects/variant/changes.ts";
import { checkVariant, findings, idsWith, SLOW_CHECKS } from "../support/sidecars.ts";

const skip = ["lifecycle", ...SLOW_CHECKS];

describe("a sidecar that", { timeout: 300_000 }, () => {
  for (const group of FREEDOMS) {
    test(`${Object.keys(group).join("; ")}: passes with --strict`, async () => {
      const report = await checkVariant(using(Object.values(group)), { strict: true, skip });
      expect(findings(report)).toEqual([]);
      expect(idsWith("not-run", report)).toEqual([]);
      expect(report.verdict).toBe("conforms");
    });
  }

  test.concurrent.for([40, 250])("merges live events within %i ms only warns", async (windowMs) => {
    const report = await checkVariant({ parts: mergeLiveEvents(windowMs) }, { skip });
    expect(findings(report)).toEqual([expect.stringContaining("events.invoked-live")]);
    expect(report.verdict).toBe("conforms");
  });
});
