// A finding names its cause, and its command shows it again.
import { describe, expect, test } from "vitest";
import { applyBaseline } from "../../harness/report/baseline.ts";
import { Violation } from "../../harness/runner/outcomes.ts";
import { runSuite } from "../../harness/runner/run.ts";
import { DEFECTS } from "../subjects/faulty-sidecars/index.ts";
import { inMemory } from "../support/in-memory.ts";
import { CROWD_CHECKS, checkVariant, FLOOD_CHECKS, findings, resultOf } from "../support/sidecars.ts";

const defectThat = (does) => DEFECTS.find((defect) => defect.does === does).options;
const WHOLE = { skip: [...FLOOD_CHECKS, ...CROWD_CHECKS] };

/** A suite whose checks share the state of one subject, which each run makes anew. */
function runStories(stories, stage = {}) {
  const requirements = Object.keys(stories).map((id) => ({ id, level: "must", profile: "core", text: id }));
  async function plan({ selected, time }) {
    const subject = {};
    const run = (id) => async () => {
      if (await stories[id](subject, (ms) => time.pause(ms))) throw new Violation("It broke.");
    };
    const tasks = selected.map(({ id }) => ({ id, run: run(id), variations: stage.variations }));
    await time.pause(1);
    const commandLine = (only) => ({ words: [], flags: { only: only || undefined } });
    return { subject: { kind: "sidecar", name: "stories" }, stages: [{ ...stage, tasks }], commandLine };
  }
  return inMemory((world) => runSuite({ requirements, plan, startsAnew: true }, { ...world, command: ["gate"] }));
}

describe("the command of a finding", () => {
  const spoil = (isSeen) => async (subject, pause) => {
    await pause(100);
    subject.spoiled = true;
    return isSeen;
  };
  const use = ({ spoiled }) => spoiled;
  const idle = (_, pause) => pause(1000);

  test("that another finding caused includes that one", async () => {
    const report = await runStories({ spoil: spoil(true), idle, use });
    expect(resultOf(report, "spoil").repeat).toBe("gate --only spoil");
    expect(resultOf(report, "use")).toMatchObject({ sameCauseAs: "spoil", repeat: "gate --only use,spoil" });
  });

  test("that a passing check caused is that of the whole run", async () => {
    const report = await runStories({ spoil: spoil(false), idle, use });
    expect(resultOf(report, "use")).toMatchObject({ status: "fail", repeat: "gate" });
    expect(resultOf(report, "use").message).toContain("only after other checks");
  });

  test("that showed only beside another check includes that check", async () => {
    const busy = async (subject, pause) => {
      subject.busy = true;
      await pause(100);
      subject.busy = false;
    };
    const stage = { atOnce: 2, variations: [{ name: "with a flourish", requirement: "busy" }] };
    const report = await runStories({ busy, use: (subject) => subject.busy }, stage);
    expect(resultOf(report, "use").repeat).toBe("gate --only use,busy --repeat 20");
  });
});

test("a sidecar that aborts its calls when the last stream closes has one finding", async () => {
  const report = await checkVariant(defectThat("aborts its calls when the last stream closes"), WHOLE);
  expect(findings(report)).toEqual([
    expect.stringMatching(/^invoke.needs-no-stream: After the last stream had closed/),
  ]);
});

test("a finding about what a request left behind shows that request", async () => {
  const report = await checkVariant(defectThat("poisons its state when setting it throws"), {
    only: ["health.after-use"],
  });
  const requests = resultOf(report, "health.after-use").exchanges.map(({ request }) => request.split(/[\n?]/)[0]);
  expect(requests).toEqual(expect.arrayContaining(["POST /tools/conformance-set-state", "GET /state"]));
});

test("a fault of every refusal is not named again on the extension's routes, so a baseline still covers it", async () => {
  const report = await checkVariant(defectThat("says which token it expected"), {
    only: ["auth.*", "conversation.auth"],
  });
  // As 05bda69 wrote it.
  const routes = [
    "GET /health",
    "GET /tools",
    "GET /state",
    "GET /state/:sub",
    "GET /events",
    "POST /cancel",
    "GET to an unknown route",
    "POST /tools/:name",
  ];
  const baseline = new Map([["auth.no-leak", { scopes: routes.map((route) => `${route} 403`) }]]);
  expect([report.verdict, applyBaseline(report, baseline).verdict]).toEqual(["fails", "conforms"]);
});
