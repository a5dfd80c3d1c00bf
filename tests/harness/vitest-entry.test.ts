import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { REQUIREMENTS } from "../../harness/index.ts";
import { ROOT } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { variant } from "../support/sidecars.ts";

/** Runs a user's test files. For each, it gives whether it passed, what it said, and each test's status by its name. */
async function runVitest(sources, files = {}) {
  const cwd = consumerProject("vitest");
  const tests = sources.map((source, index) => [`${index}.test.ts`, source]);
  for (const [name, text] of [...tests, ...Object.entries(files)]) writeFileSync(join(cwd, name), text);
  const flags = ["run", "--reporter", "json", "--no-isolate", "--maxWorkers", "1"];
  const { stdout } = await execaNode(join(ROOT, "node_modules/vitest/vitest.mjs"), flags, { cwd, reject: false });
  return JSON.parse(stdout)
    .testResults.toSorted((a, b) => a.name.localeCompare(b.name))
    .map((file) => ({
      status: file.status,
      said: JSON.stringify(file),
      statuses: Object.fromEntries(file.assertionResults.map(({ title, status }) => [title, status])),
    }));
}

const testing = (options) =>
  `import { testSidecar } from "ucl-conformance/vitest"; testSidecar(${JSON.stringify(options)});`;
const openHealth = { "access.authenticate": (authenticate) => (req) => req.path === "/health" || authenticate(req) };

test("the examples in the docs have one test for each check and law that they select", async () => {
  const examples = [codeBlocks("docs/library.md", "ts")[0], codeBlocks("docs/testing-clients.md", "js")[0]];
  const [sidecar, client] = await runVitest(examples);
  const ids = REQUIREMENTS.filter(({ profile }) => profile === "core" || profile === "reducer").map(({ id }) => id);
  expect(Object.keys(sidecar.statuses)).toEqual(ids);
  expect(sidecar).toMatchObject({
    status: "passed",
    statuses: { "auth.bearer": "passed", "events.heartbeat": "skipped" },
  });
  expect(client).toMatchObject({ status: "passed", statuses: { "sse.fields": "passed", "call.cancel": "passed" } });
});

test("a failure that no baseline lists, a run that could not test and an incomplete one are not green", async () => {
  const options = { target: (await variant({ parts: openHealth })).url, only: ["auth.missing-token", "health.shape"] };
  const { url, origin } = await variant({ fixtures: false });
  const runs = [
    options,
    { ...options, baseline: "known.yml" },
    { target: origin, token: "not-the-token" },
    { target: url, only: ["invoke", "health.*"], require: ["invoke"] },
  ];
  const files = await runVitest(runs.map(testing), { "known.yml": "auth.missing-token: soon" });
  expect(files.map(({ status }) => status)).toEqual(["failed", "passed", "failed", "failed"]);
  expect(files[0].statuses).toMatchObject({ "auth.missing-token": "failed", "health.shape": "passed" });
  expect(files[0].said).toContain("403 unauthorized");
  expect(files[3].statuses).toMatchObject({ "health.shape": "passed", "invoke.runs-once": "skipped" });
});
