import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ucl } from "../../integrations/vite.ts";
import { startVite } from "../integrations/support.ts";
import { launchBrowser, noBrowser } from "../support/browser.ts";
import { ROOT, scratchFolder } from "../support/cli.ts";
import { eventually, mockAndClient, openStreams } from "./support.ts";

const PAGE = `<script type="module">
  import { createClient, createStore } from "./client.js";
  window.client = createClient({ url: "/ucl" });
  window.store = createStore(client);
  store.subscribe(() => {});
  window.notes = [];
  client.followEvents({ onEvent: ({ name, data }) => name === "note" && notes.push(data) });
</script>`;

describe.skipIf(noBrowser)("the tabs of one GUI in Chromium", () => {
  let browser;
  let clientCode;
  beforeAll(async () => {
    const lib = { entry: join(ROOT, "client/index.ts"), formats: ["es"] };
    const [{ output }] = await build({ configFile: false, logLevel: "silent", build: { write: false, lib } });
    [clientCode, browser] = [output[0].code, await launchBrowser()];
  });
  afterAll(() => browser?.close());

  async function openTabs(count, plugins = [], before = "") {
    const root = scratchFolder();
    writeFileSync(join(root, "index.html"), before + PAGE);
    writeFileSync(join(root, "client.js"), clientCode);
    const { mock } = await mockAndClient({ cwd: root, scenario: "empty" });
    const config = { root, build: { outDir: "." }, plugins: [...plugins, ucl({ discovery: "." })] };
    const { origin } = await startVite("preview", config);
    const context = await browser.newContext();
    onTestFinished(() => context.close());
    async function openTab() {
      const tab = await context.newPage();
      await tab.goto(origin);
      await shows([tab], { status: "open", conversation: { previews: [] } });
      return tab;
    }
    const tabs = [];
    while (tabs.length < count) tabs.push(await openTab());
    return { mock, tabs, openTab };
  }

  async function shows(tabs, part) {
    for (const tab of tabs) {
      await eventually(async () => expect(await tab.evaluate(() => window.store?.getSnapshot())).toMatchObject(part));
    }
  }

  async function haveNotes(tabs, notes) {
    for (const tab of tabs) await eventually(async () => expect(await tab.evaluate("notes")).toEqual(notes));
  }

  it("each read their own streams where the browser denies Web Locks", async () => {
    const deny = `navigator.locks.request = () => Promise.reject(new DOMException("Denied", "SecurityError"));`;
    const { mock, tabs } = await openTabs(2, [], `<script>${deny}</script>`);
    mock.pushEvent("note", 1);
    await haveNotes(tabs, [1]);
    expect(openStreams(mock)).toHaveLength(4);
  });

  it("eight share two streams and all stay usable, also while six calls run and as tabs close", async () => {
    const { mock, tabs, openTab } = await openTabs(7);
    mock.pushEvent("note", 1);
    for (const tab of tabs.slice(0, 6)) {
      await tab.evaluate(() => void client.invoke("conformance-wait", { ms: 600_000 }).catch(() => {}));
    }
    await eventually(() => expect(mock.journal({ name: "tool.progress" })).toHaveLength(6));
    tabs.push(await openTab());
    await shows(tabs, { calls: Array(6).fill({ name: "conformance-wait" }) });
    await tabs[7].evaluate(() => Promise.all(store.getSnapshot().calls.map(({ invokeId }) => client.cancel(invokeId))));
    await shows(tabs, { calls: [] });

    for (const tab of tabs) await tab.evaluate(() => client.invoke("todo", { action: "create", subject: "Mine" }));
    await shows(tabs, { state: { todos: Array(8).fill({ subject: "Mine" }) } });
    await eventually(() => expect(openStreams(mock)).toEqual(["/conversation/events", "/events"]));

    for (const note of [2, 3, 4]) {
      const closed = tabs.shift().close();
      mock.pushEvent("note", note);
      await closed;
    }
    await haveNotes(tabs, [1, 2, 3, 4]);
    await mock.restart();
    mock.pushEvent("note", 5);
    await tabs[0].evaluate(() => client.sendMessage("Hello"));
    await haveNotes(tabs, [1, 2, 3, 4, 5]);
    await shows(tabs, { status: "open", conversation: { view: { result: { subtype: "success" } } } });
    await mock.close();
    for (const tab of tabs) await tab.waitForFunction(() => store.getSnapshot().error?.code === "no_discovery");
  });

  // Playwright keeps every tab visible, and so none can really be frozen.
  const fire = (name) => ["Runtime.evaluate", { expression: `document.dispatchEvent(new Event("${name}"))` }];

  it.each([
    ["is told that it will be frozen", fire("freeze"), fire("resume")],
    ["is stopped in the debugger", ["Debugger.pause"], ["Debugger.resume"]],
  ])("go on while the tab that holds the streams %s, and it catches up", async (_, stop, resume) => {
    const { mock, tabs } = await openTabs(3);
    mock.pushEvent("note", 1);
    await haveNotes(tabs, [1]);
    const holder = await tabs[0].context().newCDPSession(tabs[0]);
    await holder.send("Debugger.enable");
    await holder.send(...stop);
    mock.pushEvent("note", 2);
    mock.setState({ goal: "Meanwhile" });
    await shows(tabs.slice(1), { status: "open", state: { goal: "Meanwhile" } });
    await eventually(() => expect(mock.journal({ path: "/events" }).length).toBeGreaterThan(1));

    await holder.send(...resume);
    mock.pushEvent("note", 3);
    await haveNotes(tabs, [1, 2, 3]);
    await shows(tabs, { status: "open", state: { goal: "Meanwhile" } });
    await eventually(() => expect(openStreams(mock)).toEqual(["/conversation/events", "/events"]));
  });

  it("sends a call with its cookies to a proxy that wants them", async () => {
    const login = (req, res, next) => {
      if (req.url.startsWith("/ucl") && !req.headers.cookie) return res.writeHead(401).end();
      res.setHeader("set-cookie", "login=yes; Path=/");
      next();
    };
    const { tabs } = await openTabs(1, [{ configurePreviewServer: ({ middlewares }) => void middlewares.use(login) }]);
    const result = await tabs[0].evaluate(() => client.invoke("conformance-echo", { text: "in" }));
    expect(result.details).toEqual({ text: "in" });
  });
});
