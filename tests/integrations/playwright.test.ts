import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { CHROMIUM_ARGS } from "../../harness/client/subjects/browser.ts";
import { ucl } from "../../integrations/vite.ts";
import { mockAndClient } from "../client/support.ts";
import { executablePath, noBrowser } from "../support/browser.ts";
import { ROOT } from "../support/cli.ts";
import { consumerProject } from "../support/docs.ts";
import { startVite } from "./support.ts";

const PAGE = `<body><script type="module">
  import { createClient } from "ucl-conformance/client";
  const url = new URLSearchParams(location.search).get("sidecar") ?? "/ucl";
  const onState = ({ todos }) => (document.body.textContent = todos.map(({ subject }) => subject).join());
  createClient({ url }).followState({ onState });
</script>`;

const SPEC = `
import { expect, test } from "ucl-conformance/playwright";

test.use({ scenario: "own.yaml", like: "pi" });

for (const way of ["plugin", "url"]) {
  test(way, async ({ page, mock }) => {
    await page.goto(way === "url" ? "/?sidecar=" + encodeURIComponent(mock.url) : "/");
    await expect(page.locator("body")).toHaveText("From the file");
    const { port } = mock;
    await mock.restart();
    mock.setState({ todos: [{ subject: way }] });
    await expect(page.locator("body")).toHaveText(way);
    expect([mock.port === port, mock.status().like]).toEqual([false, "pi"]);
  });
}

test("outages", async ({ page, mock }) => {
  await mock.use({ tools: { slow: { hold: "here" } } });
  await page.goto("/");
  const invoke = () => page.evaluate(async () => (await (await fetch("/ucl/tools/slow", { method: "POST" })).json()).code);
  for (const lose of [() => mock.disrupt("drop-calls"), () => mock.stop({ crash: true })]) {
    const calling = invoke();
    await mock.reached("here", 60_000);
    await lose();
    expect(await calling).toBe("unreachable");
    mock.release("here");
  }
  expect([await invoke(), mock.calls().map(({ ending }) => ending)]).toEqual(["unreachable", ["result", "cancel"]]);
  mock.setState({ todos: [{ subject: "While down" }] });
  await mock.start({ keepState: true });
  await expect(page.locator("body")).toHaveText("While down");
});

const WAYS = {
  "page.request": async ({ page }) => (await page.request.get("/ucl/health")).json(),
  request: async ({ request }) => (await request.get("/ucl/health")).json(),
  "a shared worker": ({ page }) =>
    page.evaluate(() => new Promise((done) => (new SharedWorker("/public.js").port.onmessage = ({ data }) => done(data)))),
  async "a route that continues"({ page }) {
    await page.route("**/*", (route) => route.continue());
    return page.evaluate(async () => (await fetch("/ucl/health", { credentials: "omit" })).json());
  },
  async "a route that fetches"({ page }) {
    await page.route("**/*", async (route) => route.fulfill({ response: await route.fetch() }));
    return page.evaluate(async () => (await fetch("/ucl/health")).json());
  },
};
const expectOwn = async (mock, asking, way) => expect((await asking).result.sessionId, way).toBe(mock.sessionId);

async function everyWay({ page, request, mock }) {
  await page.goto("/");
  for (const [way, ask] of Object.entries(WAYS)) await expectOwn(mock, ask({ page, request }), way);
}

test("strays", everyWay);

test.describe(() => {
  test.use({ extraHTTPHeaders: { "x-own": "1" } });
  test("strays with headers of its own", everyWay);
});

test("own context", async ({ browser, mock }) => {
  const page = await browser.newPage();
  await page.goto("/");
  await expectOwn(mock, page.evaluate(async () => (await fetch("/ucl/health")).json()));
});

test("fails", async ({ mock }) => {
  expect((await fetch(new URL("/state?session=wrong", mock.url))).ok).toBe(true);
});`;

it.skipIf(noBrowser)(
  "gives each test a mock that its page reaches, and attaches the journal to a failure",
  async () => {
    const root = consumerProject();
    mkdirSync(join(root, "node_modules/@playwright"));
    symlinkSync(join(ROOT, "node_modules/@playwright/test"), join(root, "node_modules/@playwright/test"), "junction");
    const files = {
      "index.html": PAGE,
      "gui.spec.js": SPEC,
      "public.js": 'onconnect = async ({ ports }) => ports[0].postMessage(await (await fetch("/ucl/health")).json());',
      "own.yaml": "state: { todos: [{ subject: From the file }] }",
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
    const { mock: agent } = await mockAndClient({ cwd: root });
    const { origin } = await startVite("dev", { root, plugins: [ucl({ discovery: "." })] });

    const use = {
      baseURL: origin,
      extraHTTPHeaders: { "x-config": "1" },
      launchOptions: { executablePath, args: CHROMIUM_ARGS },
    };
    const config = { use, workers: 2, fullyParallel: true, timeout: 0, expect: { timeout: 60_000 }, reporter: "json" };
    writeFileSync(join(root, "playwright.config.js"), `export default ${JSON.stringify(config)};`);
    const cli = join(ROOT, "node_modules/@playwright/test/cli.js");
    const { stdout } = await execa(process.execPath, [cli, "test", "-c", ".."], {
      cwd: join(root, "node_modules"),
      reject: false,
    });

    const specsOf = ({ specs = [], suites = [] }) => [...specs, ...suites.flatMap(specsOf)];
    const specs = specsOf(JSON.parse(stdout));
    const results = Object.fromEntries(specs.map(({ title, tests }) => [title, tests[0].results[0]]));
    const passed = { status: "passed", errors: [], attachments: [] };
    expect(results).toMatchObject({ plugin: passed, url: passed, outages: passed, fails: { status: "failed" } });
    expect(results).toMatchObject({ strays: passed, "strays with headers of its own": passed, "own context": passed });
    expect(agent.journal({ kind: "exchange" })).toEqual([]);
    const { body } = results.fails.attachments.find(({ name }) => name === "ucl-journal.json");
    expect(JSON.parse(Buffer.from(body, "base64"))).toMatchObject([{ path: "/state", response: { status: 403 } }]);
  },
);
