// The converse of the matrix: nothing that the protocol allows is reported.
import { expect, test } from "vitest";
import { PERMITTED } from "../subjects/permitted-sidecars/index.ts";
import { mergeLiveEvents } from "../subjects/variant/changes.ts";
import { checkVariant, findings, idsWith } from "../support/sidecars.ts";

const skip = ["lifecycle", ...(process.platform === "linux" ? [] : ["auth.loopback-only"])];

test.for(Object.entries(PERMITTED))(
  "a sidecar that %s passes with --strict",
  { timeout: 240_000 },
  async ([, options]) => {
    const report = await checkVariant(options, { strict: true, skip });
    expect(findings(report)).toEqual([]);
    expect(idsWith("not-run", report)).toEqual([]);
    expect(report.verdict).toBe("conforms");
  },
);

test("a sidecar that merges live events only warns", { timeout: 240_000 }, async () => {
  const report = await checkVariant({ parts: mergeLiveEvents }, { skip: [...skip, "conversation"] });
  expect(findings(report)).toEqual([expect.stringContaining("events.invoked-live")]);
  expect(report.verdict).toBe("conforms");
});
