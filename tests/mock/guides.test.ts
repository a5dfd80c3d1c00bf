import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { createServer } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { controlRoutes } from "../../mock-server/control/routes.ts";
import { startMock } from "../../mock-server/index.ts";
import { DISRUPTIONS, FAULT_KINDS } from "../../specs/control.ts";
import { launchBrowser, noBrowser } from "../support/browser.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { call, eventually, listen, mockFor, saved, send, textOf } from "./support.ts";

const [smallest, tools, timeline] = codeBlocks("docs/scenarios.md", "yaml");
const [viteConfig, playwrightTest] = codeBlocks("docs/mock.md", "js");

test.skipIf(process.platform === "win32")("the commands of the guides work, on free ports", async () => {
  const [start, create] = codeBlocks("docs/mock.md", "sh");
  const [fault] = codeBlocks("docs/control-api.md", "sh");
  const child = cli(start.trim().replace(/410\d/g, "0").split(" ").slice(1), { cwd: scratchFolder() });
  onTestFinished(() => void child.kill());
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await eventually(() => expect(output).toContain("Discovery"));
  const [port, controlPort] = output.match(/(?<=127\.0\.0\.1:)\d+/g);
  const run = (command) =>
    execa(command.replace("4100", port).replace("4101", controlPort), { shell: true, env: { no_proxy: "*" } });
  expect((await run(create)).stdout).toContain("Created #4: Try the mock");
  await run(fault);
  expect((await send({ origin: `http://127.0.0.1:${port}`, token: "dev" }, "/state")).status).toBe(500);
});

test("the smallest scenario serves its state and its tool", async () => {
  const mock = await mockFor({ scenario: saved("s.yaml", smallest) });
  expect(mock.state().todos).toEqual([{ id: "0", subject: "Write the docs", status: "pending" }]);
  expect([textOf(await call(mock, "deploy", { env: "a" })), (await call(mock, "deploy")).status]).toEqual([
    "Deployed",
    400,
  ]);
});

test("the example of tools has its cases, sequence and rules", async () => {
  const mock = await mockFor({ scenario: saved("s.yaml", tools) });
  const answers = [];
  for (const env of ["test", "prod", "prod", "legacy"]) {
    const reply = await call(mock, "deploy", { env });
    answers.push(reply.error ?? textOf(reply));
  }
  expect(answers).toEqual([
    "Deployed to test",
    "The registry is down",
    "Deployed at the second try",
    "That host is retired",
  ]);
});

test("the example of a timeline ticks and replies", async () => {
  const mock = await mockFor({ scenario: saved("s.yaml", timeline), clock: "manual" });
  await send(mock, "/conversation/messages", { text: "run the TESTS" });
  await mock.advance(10_000);
  expect([mock.journal({ name: "tick" }).length, mock.state().approvalMode]).toEqual([10, "acceptEdits"]);
  expect(mock.status().approvals).toMatchObject([{ tool: "bash" }]);
});

test("the example of a module runs its handler", async () => {
  const mock = await mockFor({ scenario: saved("s.ts", codeBlocks("docs/scenarios.md", "ts")[0]) });
  expect([textOf(await call(mock, "deploy", { env: "a" })), mock.state().goal]).toEqual(["Deployed to a", null]);
});

test("the example of the control API passes its own assertions, and exits", async () => {
  const script = saved("example.js", codeBlocks("docs/control-api.md", "js")[0], consumerProject());
  expect(await execa(process.execPath, [script], { reject: false })).toMatchObject({ exitCode: 0, stderr: "" });
});

test("the guide to the control API names every route and fault", () => {
  const guide = readFileSync(join(ROOT, "docs/control-api.md"), "utf8");
  const names = [controlRoutes({}), FAULT_KINDS, DISRUPTIONS].flatMap(Object.keys);
  expect(names.filter((name) => !guide.includes(`| \`${name}\``))).toEqual([]);
});

async function viteIn(root) {
  const vite = await createServer({ root, logLevel: "silent", server: { host: "127.0.0.1", port: 0 } });
  onTestFinished(() => vite.close());
  return new URL((await vite.listen()).resolvedUrls.local[0]).origin;
}

test("the Vite proxy carries state and events like pi, and turns other sites away", async () => {
  const root = dirname(saved("vite.config.js", viteConfig, consumerProject()));
  const mock = await mockFor({ cwd: root, like: "pi" });
  const page = { origin: await viteIn(root), token: "none" };
  expect((await send(page, "/ucl/state")).result.sessionId).toBe(mock.sessionId);
  const stream = await listen(page, "/ucl/events");
  mock.pushEvent("hello", 1);
  expect(await stream.next("hello")).toBe(1);
  expect((await fetch(`${page.origin}/ucl/state`, { headers: { "sec-fetch-site": "cross-site" } })).status).toBe(404);
});

test.skipIf(noBrowser)(
  "the Playwright example passes on a page that uses EventSource from another origin",
  async () => {
    const gui = `<body><script>
    const events = new EventSource(new URLSearchParams(location.search).get("sidecar").replace("/?", "/events?"));
    events.addEventListener("todo.updated", ({ data }) => document.body.append(JSON.parse(data).tasks[0].subject));
  </script>`;
    const baseURL = await viteIn(dirname(saved("index.html", gui)));
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ baseURL });
    const runExample = new Function(
      "test",
      "startMock",
      `return ${playwrightTest.replace(/^(import|\/\/) .*$/gm, "").trim()}`,
    );
    await runExample((_, body) => body({ page }), startMock);
    expect(await page.innerText("body")).toBe("Added while away");
  },
);
