// The mutation matrix: every check is seen to fail on a sidecar that breaks its requirement, and to pass without the defect.
import { expect, test } from "vitest";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import { SIDECAR_REQUIREMENTS } from "../../specs/requirements/index.ts";
import { DEFECTS } from "../subjects/faulty-sidecars/index.ts";
import { inFolder } from "../support/folders.ts";
import { checkOnSockets, checkVariant, resultOf, SLOW_CHECKS, serveCommand } from "../support/sidecars.ts";

/** These are about resets, back-pressure, interfaces or compression, which takes time of its own. */
const ON_SOCKETS = /loopback-only|survives-|events.no-loss|stalled-reader|events.gzip|client-gone/;

/** The file of tests that has a requirement. */
function groupOf({ id, profile }) {
  if (profile === "lifecycle" || id === "conversation.stalled-reader") return "processes";
  if (ON_SOCKETS.test(id)) return "sockets";
  if (/^(events|replay|conversation|race)\./.test(id)) return "streams";
  return /^(invoke|gateway|cancel|timeout|concurrency|model)\./.test(id) ? "calls" : "requests";
}

/** Runs one check on the mock's core, with the defect of that index or with none. */
async function judge(group, id, options, ...defect) {
  const run = { only: [id], strict: true, slow: SLOW_CHECKS.includes(id), ...options };
  const report = await (group === "processes"
    ? inFolder((cwd) => checkSidecar({ ...run, start: serveCommand(...defect), cwd }))
    : (group === "sockets" ? checkOnSockets : checkVariant)(DEFECTS[defect[0]]?.options, run));
  return { verdict: report.verdict, ...resultOf(report, id) };
}

export function testFaultySidecars(group) {
  const options = { concurrent: group === "processes" };
  for (const { id, level } of SIDECAR_REQUIREMENTS.filter((requirement) => groupOf(requirement) === group)) {
    test(`${id} passes by itself on a correct sidecar`, options, async () => {
      expect(await judge(group, id)).toMatchObject({ status: "pass", verdict: "conforms" });
    });
    for (const [index, { breaks, does, reason }] of DEFECTS.entries()) {
      // Only Linux answers on 127.0.0.2.
      if (breaks !== id || (reason.includes("127.0.0.2") && process.platform !== "linux")) continue;
      test(`${id} catches a sidecar that ${does}`, options, async () => {
        const { status, verdict, message } = await judge(group, id, { timeoutMs: 2500 }, index);
        expect(message).toContain(reason);
        expect([status, verdict]).toEqual([level === "must" ? "fail" : "warn", "fails"]);
      });
    }
  }
}
