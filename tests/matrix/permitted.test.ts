// The converse of the matrix: nothing that the protocol allows is reported. `npm run matrix` tries each freedom alone.
import { describe, expect, test } from "vitest";
import { FREEDOMS, using } from "../subjects/permitted-sidecars/index.ts";
import { mergeLiveEvents } from "../subjects/variant/changes.ts";
import { checkOnSockets, checkVariant, findings, idsWith, SLOW_CHECKS } from "../support/sidecars.ts";

/** Compression takes time of its own, so it is tried on sockets. */
const COMPRESSES = "compresses the stream and flushes it";

describe("a sidecar that", () => {
  for (const { [COMPRESSES]: compressing, ...group } of FREEDOMS) {
    test(`${Object.keys(group).join("; ")}: passes with --strict`, async () => {
      const report = await checkVariant(using(Object.values(group)), {
        strict: true,
        skip: ["lifecycle", ...SLOW_CHECKS],
      });
      expect(findings(report)).toEqual([]);
      expect(idsWith("not-run", report)).toEqual([]);
      expect(report.verdict).toBe("conforms");
    });

    if (!compressing) continue;
    test(`${COMPRESSES} passes`, async () => {
      expect(idsWith("pass", await checkOnSockets(compressing, { only: ["events.gzip"] }))).toEqual(["events.gzip"]);
    });
  }

  test.for([40, 250])("merges live events within %i ms only warns", async (windowMs) => {
    const run = { only: ["{events,replay,race,model,state}.*", "concurrency.refusal"], skip: SLOW_CHECKS };
    const report = await checkVariant({ parts: mergeLiveEvents(windowMs) }, run);
    expect(findings(report)).toEqual([expect.stringContaining("events.invoked-live")]);
    expect(report.verdict).toBe("conforms");
  });
});
