import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { REQUIREMENTS } from "../../harness/index.ts";
import { ROOT } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { variant } from "../support/sidecars.ts";

/** Runs a user's test file, and gives each test's status by its name. */
async function runVitest(source, files = {}) {
  const cwd = consumerProject("vitest");
  for (const [name, text] of Object.entries({ "user.test.ts": source, ...files })) writeFileSync(join(cwd, name), text);
  const vitest = join(ROOT, "node_modules/vitest/vitest.mjs");
  const { exitCode, stdout } = await execaNode(vitest, ["run", "--reporter", "json"], { cwd, reject: false });
  const tests = JSON.parse(stdout).testResults[0].assertionResults;
  return { exitCode, stdout, statuses: Object.fromEntries(tests.map(({ title, status }) => [title, status])) };
}

const testing = (options) =>
  `import { testSidecar } from "ucl-conformance/vitest"; testSidecar(${JSON.stringify(options)});`;
const openHealth = { "access.authenticate": (authenticate) => (req) => req.path === "/health" || authenticate(req) };

test("the example in the docs has one test for each check and law", async () => {
  const { exitCode, statuses } = await runVitest(codeBlocks("docs/library.md", "ts")[0]);
  const ids = REQUIREMENTS.filter(({ profile }) => profile === "core" || profile === "reducer").map(({ id }) => id);
  expect(Object.keys(statuses)).toEqual(ids);
  expect(statuses).toMatchObject({ "auth.bearer": "passed", "events.heartbeat": "skipped" });
  expect(exitCode).toBe(0);
});

test("the example for clients has one test for each check that it selects", async () => {
  expect(await runVitest(codeBlocks("docs/testing-clients.md", "js")[0])).toMatchObject({
    exitCode: 0,
    statuses: { "sse.fields": "passed", "call.cancel": "passed" },
  });
});

test("a failing check fails its own test, unless the baseline lists it", async () => {
  const options = { target: (await variant({ parts: openHealth })).url, only: ["auth.missing-token", "health.shape"] };
  const failing = await runVitest(testing(options));
  expect(failing).toMatchObject({
    exitCode: 1,
    statuses: { "auth.missing-token": "failed", "health.shape": "passed" },
  });
  expect(failing.stdout).toContain("403 unauthorized");
  const known = await runVitest(testing({ ...options, baseline: "known.yml" }), {
    "known.yml": "auth.missing-token: soon",
  });
  expect(known.exitCode).toBe(0);
});

test("a run that could not test, or is incomplete, is not green", async () => {
  const { url, origin } = await variant({ fixtures: false });
  expect((await runVitest(testing({ target: origin, token: "not-the-token" }))).exitCode).toBe(1);
  expect((await runVitest(testing({ target: url, only: ["invoke", "health.*"], require: ["invoke"] }))).exitCode).toBe(
    1,
  );
});
