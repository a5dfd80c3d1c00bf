// The converse of the matrix: nothing that the protocol allows is reported. `npm run matrix` tries each freedom alone.
import { describe, expect, test } from "vitest";
import { FREEDOMS, using } from "../subjects/permitted-sidecars/index.ts";
import { mergeLiveEvents } from "../subjects/variant/changes.ts";
import {
  CROWD_CHECKS,
  checkOnSockets,
  checkVariant,
  FLOOD_CHECKS,
  findings,
  idsWith,
  SLOW_CHECKS,
} from "../support/sidecars.ts";

/** Compression takes time of its own, so it is tried on sockets. */
const COMPRESSES = "compresses the stream and flushes it";

/** The costly checks run on the groups with a freedom that they put to the test. */
const REACHED_BY = [
  [FLOOD_CHECKS, /drops a client|retains every event/],
  [CROWD_CHECKS, /allows \d+ (calls|streams)|unrelated events|closes connections/],
];

describe("a sidecar that", () => {
  for (const { [COMPRESSES]: compressing, ...group } of FREEDOMS) {
    const does = Object.keys(group).join("; ");
    const skip = [
      "lifecycle",
      "conversation.stalled-reader",
      ...SLOW_CHECKS,
      ...REACHED_BY.flatMap(([ids, freedom]) => (freedom.test(does) ? [] : ids)),
    ];
    test(`${does}: passes with --strict`, async () => {
      const report = await checkVariant(using(Object.values(group)), {
        strict: true,
        skip,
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
    const run = {
      only: ["{events,replay,race,model,state}.*", "concurrency.refusal"],
      skip: [...SLOW_CHECKS, ...FLOOD_CHECKS, "events.frees-streams"],
    };
    const report = await checkVariant({ parts: mergeLiveEvents(windowMs) }, run);
    expect(findings(report)).toEqual([expect.stringContaining("events.invoked-live")]);
    expect(report.verdict).toBe("conforms");
  });
});
