import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { REQUESTS } from "../../harness/sidecar/steps/rows.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { answerInstead } from "../subjects/variant/changes.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { consumerProject } from "../support/docs.ts";
import { CROWD_CHECKS, checkVariant, FLOOD_CHECKS, findings, idsWith, resultOf } from "../support/sidecars.ts";

const skip = [...CROWD_CHECKS, ...FLOOD_CHECKS, "conversation"];
const PROTOCOL = Object.entries(REQUESTS).filter(([route]) => !route.includes("/conversation"));

describe("a missing route", () => {
  test.each(PROTOCOL)("%s is one finding", async (route, { owner }) => {
    const parts = { prepare: ({ router }) => delete router.routes[route] };
    const report = await checkVariant({ parts }, { skip });
    expect(findings(report)).toEqual([expect.stringContaining(`${owner}: The route ${route} is missing`)]);
    expect(resultOf(report, "auth.bearer")).toMatchObject({ status: "not-run", heldUpBy: owner });
  });

  test.each([
    ["a cancel with no id", "bad_request", "cancel.needs-id"],
    ["an unknown tool", "not_invocable", "invoke.unknown-tool"],
  ])("is not blamed where only %s is answered as an unknown route is", async (_what, code, id) => {
    const parts = [answerInstead(code, "not_found"), answerInstead("not_found", "not_found")];
    const report = await checkVariant({ parts }, { only: ["cancel.{unknown-id,needs-id}", "invoke.unknown-tool"] });
    expect(findings(report)).toEqual([expect.stringMatching(`^${id}: (?!The route)`)]);
  });
});

test.each([[{}], [{ OPEN: "1" }]])(
  "a stub with three routes gets a short report that names the others: %o",
  async (env) => {
    const start = shellCommand([process.execPath, join(ROOT, "tests/subjects/stubs/three-routes.mjs")]);
    const { exitCode, all } = await cli(["--start", start, "--cwd", scratchFolder()], { env });
    expect(exitCode).toBe(1);
    expect(all.split("\n").length).toBeLessThanOrEqual(120);
    for (const route of ["POST /cancel", "GET /state/:sub", "GET /events", "POST /tools/:name"])
      expect(all).toContain(`The route ${route} is missing`);
    expect(all).not.toMatch(/body\.malformed|race\.events/);
    expect(all).toMatch(/\nFix first\n {2}1\. .*\n {2}2\. .*\n {2}3\. .*$/);
  },
);

test("a finding has what the sidecar printed meanwhile in every format, bounded and with no token", async () => {
  const cwd = consumerProject();
  const agent = `import { startSidecar } from "ucl-conformance/sidecar";
    const sidecar = await startSidecar({ sessionId: "s", cwd: ".", token: "quite-a-secret-token", getHealth() {
      console.log("asked with", sidecar.token);
      for (let line = 0; line < 500; line++) console.log("x".repeat(400));
      setTimeout(() => console.error("Error: no database"), 5);
      throw new Error("broken");
    } });`;
  writeFileSync(join(cwd, "agent.mjs"), agent);
  const formats = ["json", "junit", "html", "markdown"];
  const flags = formats.flatMap((format) => [`--${format}`, format]);
  const run = await cli(["--start", "node agent.mjs", "--only", "health.shape", ...flags], { cwd });
  const annotated = await cli(["--start", "node agent.mjs", "--only", "health.shape"], {
    cwd,
    env: { GITHUB_ACTIONS: "true" },
  });
  const texts = [
    run.all,
    annotated.all.match(/^::error.*/m)[0],
    ...formats.map((name) => readFileSync(join(cwd, name), "utf8")),
  ];
  for (const text of texts) {
    expect(text).toContain("Error: no database");
    expect(text).not.toContain("secret-token");
    expect(text.match(/x{200}/g).length).toBeLessThan(21);
  }
});

describe("--bail", () => {
  const parts = [answerInstead("unknown_subsystem", "not_found"), answerInstead("tool_error", "internal")];

  test("ends the run at the first failure", async () => {
    const report = await checkVariant({ parts }, { bail: true, require: ["invoke"] });
    expect([report.verdict, report.lacking, idsWith("fail", report)]).toEqual([
      "fails",
      undefined,
      ["state.unknown-subsystem"],
    ]);
    expect(resultOf(report, "invoke.tool-error")).toMatchObject({
      status: "not-run",
      message: expect.stringContaining("--bail"),
    });
    expect(report.filteredOut).toBe(0);
  });

  test("goes on past what the baseline lists", async () => {
    const report = await checkVariant({ parts }, { bail: true, excusable: ["state.unknown-subsystem"], skip });
    expect(idsWith("fail", report)).toEqual(expect.arrayContaining(["invoke.tool-error"]));
  });

  test("ends at a warning only under --strict", async () => {
    const warns = { "access.checkHost": () => () => {} };
    const only = ["auth.host-header", "invoke.id-assigned"];
    const statusUnder = async (strict) =>
      resultOf(await checkVariant({ parts: warns }, { bail: true, strict, only }), only[1]).status;
    expect([await statusUnder(false), await statusUnder(true)]).toEqual(["pass", "not-run"]);
  });
});
