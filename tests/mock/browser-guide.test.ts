import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execaNode } from "execa";
import express from "express";
import { build } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser, noBrowser } from "../support/browser.ts";
import { ROOT } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { listening } from "../support/sidecars.ts";

/** A project with the guide's files, each of which names itself in its first line, and some more. */
function project(more, ...dependencies) {
  const folder = consumerProject(...dependencies);
  const examples = codeBlocks("docs/mock-in-browser.md", "js").map((code) => [/^\/\/ (.*)/.exec(code)[1], code]);
  for (const [name, text] of [...examples, ...Object.entries(more)]) writeFileSync(join(folder, name), text);
  return folder;
}

const SHOWS_EVERY_STORY = `<!doctype html><script type="module">
  import meta, * as stories from "./todo-list.stories.js";
  for (const [id, { parameters = {} }] of Object.entries(stories).filter(([name]) => name !== "default")) {
    const loaded = await meta.loaders[0]({ parameters });
    document.body.append(Object.assign(meta.render({}, { loaded }), { id, mock: loaded.mock }));
  }
</script>`;

test.skipIf(noBrowser)("the stories build with Vite, and run from a static folder with no other request", async () => {
  const root = project({ "index.html": SHOWS_EVERY_STORY });
  const problems = [];
  const onLog = (_level, { message }) => problems.push(message);
  await build({ root, configFile: false, logLevel: "silent", build: { rolldownOptions: { onLog } } });
  const origin = await listening(createServer(express().use(express.static(join(root, "dist")))));
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(origin) || problems.push(request.url()));
  await page.goto(origin);

  await page.locator("#OneTask").getByText("Water the plants").waitFor();
  await page.locator("#FlakyNetwork").getByText("hors ligne, 离线").waitFor();
  await page.locator("#UnderWay").evaluate(({ mock }) => {
    const body = JSON.stringify({ token: mock.token, args: { action: "create", subject: "Made by a tool" } });
    return mock.fetch("/tools/todo", { method: "POST", body });
  });
  await page.locator("#UnderWay").getByText("Made by a tool").waitFor();
  expect(problems).toEqual([]);
});

const STARTS_THE_SERVER = `
  import { createClient } from "ucl-conformance/client";
  import { startMock } from "ucl-conformance/mock";
  import { expect, test } from "vitest";
  test("startMock serves, keeps its folder and stops", async () => {
    const mock = await startMock({ scenario: "busy", cwd: "." });
    await createClient({ url: mock.url }).invoke("todo", { action: "create", subject: "né" });
    expect(mock.state().todos.at(-1).subject).toBe("né");
    await expect(startMock({ cwd: "." })).rejects.toThrow("belongs to a sidecar that is running");
    await mock.restart();
    await mock.close();
  });`;

test.for(["jsdom", "happy-dom"])("the component tests pass under %s, and so does startMock", async (environment) => {
  const cwd = project({ "server.test.js": STARTS_THE_SERVER }, "vitest", environment);
  const flags = ["run", "--environment", environment, "--testTimeout", "60000", "--maxWorkers", "1"];
  const options = { cwd, reject: false, all: true, env: { NO_COLOR: "1" } };
  const { exitCode, all } = await execaNode(join(ROOT, "node_modules/vitest/vitest.mjs"), flags, options);
  expect([exitCode, all]).toEqual([0, expect.stringMatching(/Tests +3 passed/)]);
});
