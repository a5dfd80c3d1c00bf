import { describe, expect, it } from "vitest";
import { mockFor } from "../mock/support.ts";
import { noBrowser } from "../support/browser.ts";
import {
  button,
  callTool,
  field,
  GUARDED,
  goTo,
  inSight,
  newestCall,
  say,
  shows,
  startAgain,
  useInspector,
  WAIT,
} from "./support.ts";

const MARKUP = '<img src="/leak" onerror="document.title=1"><b>bold</b></script>';
const elementCount = (page) => page.locator("*").count();

describe.skipIf(noBrowser)("the inspector", () => {
  const open = useInspector();

  it("keeps markup as text in a result, a todo, a turn and the traffic", async () => {
    const { mock, page } = await open({ view: "tools" });
    const staysText = async (scope) => {
      await shows(scope, MARKUP);
      expect(await page.locator('img, b, a[href^="javascript"]').count()).toBe(0);
    };
    await callTool(page, "conformance-echo", { text: MARKUP });
    await staysText(newestCall(page).locator(".prose"));
    mock.setState({ todos: [{ id: "0", subject: MARKUP, status: MARKUP }] });
    await goTo(page, "State");
    await staysText(page.getByRole("region", { name: "todos" }));
    const parts = [
      { type: "source-url", sourceId: "s", url: "javascript:document.title=1" },
      { type: "file", mediaType: "image/png", url: "/leak" },
      { type: "text", text: MARKUP },
    ];
    mock.emit({ kind: "turn", turn: { id: "t", role: "assistant", origin: { kind: "user-input" }, parts } });
    await goTo(page, "Chat");
    await staysText(page.getByRole("log"));
    mock.pushEvent(MARKUP, MARKUP);
    await goTo(page, "Traffic");
    await page.getByRole("option", { name: `EVENT ${MARKUP}` }).click();
    await staysText(page.getByRole("region", { name: "Detail" }));
  });

  it.each([
    ["?session=wrong", "The mock refused this token"],
    ["?session=f%C3%A4lsch%0A", "The mock refused this token"],
    ["", "This page needs the mock's token"],
  ])("explains the address /%s, and takes the right token", async (query, message) => {
    const { mock, page } = await open();
    await page.goto(`${mock.control.origin}/${query}`);
    await shows(page.getByRole("alert"), message);
    await field(page, "Token").fill(mock.token);
    await button(page, "Connect").click();
    await page.getByRole("heading", { name: "Traffic" }).waitFor();
  });

  it("takes a pasted link for a token, and stays on its view", async () => {
    const { mock, page } = await open({ token: "a+b/c" });
    await page.goto(`${mock.control.origin}/#faults`);
    await field(page, "Token").fill(`  Inspector  ${mock.control.url} `);
    await button(page, "Connect").click();
    await page.getByRole("heading", { name: "Faults" }).waitFor();
  });

  it("follows a pasted link to another mock, but takes its own sidecar's URL for a token", async () => {
    const { mock, page } = await open();
    const other = await mockFor();
    const tab = await page.context().newPage();
    for (const [link, { control }] of [
      [other.control.url, other],
      [mock.url, mock],
    ]) {
      await tab.goto(mock.control.origin);
      await field(tab, "Token").fill(`Inspector  ${link}`);
      await button(tab, "Connect").click();
      await tab.getByRole("heading", { name: "Traffic" }).waitFor();
      expect(tab.url()).toBe(control.url);
    }
  });

  it("tries a refused token again by itself", async () => {
    const { mock, page } = await open();
    await page.goto(`${mock.control.origin}/?session=later`);
    await shows(page.getByRole("alert"), "The mock refused this token");
    await startAgain(mock, { token: "later" });
    await page.getByRole("heading", { name: "Traffic" }).waitFor();
  });

  it("opens the chat on its box, and scrolls to a message that is sent", async () => {
    const { page } = await open({ view: "faults", scenario: "showcase", clock: "manual" });
    await page.setViewportSize({ width: 1024, height: 400 });
    await goTo(page, "Chat");
    await page.getByText("This turn was replayed").scrollIntoViewIfNeeded();
    await page.keyboard.type("Look here\n");
    await inSight(page.getByRole("log").getByText("Look here"));
    await page.getByRole("button", { name: "Copy the sidecar's URL" }).press("Tab");
    expect(await field(page, "Message").evaluate((box) => box === document.activeElement)).toBe(true);
  });

  it("says that the mock has stopped, and recovers when it is started again", async () => {
    const { mock, page } = await open({ view: "state" });
    mock.pushEvent("old.life");
    const scenario = { state: { goal: "Second life" } };
    await startAgain(mock, { scenario }, () => shows(page.getByRole("alert"), "The mock is not answering"));
    await shows(page.getByRole("region", { name: "goal" }), "Second life");
    await page.getByRole("alert").waitFor({ state: "detached" });
    await goTo(page, "Traffic");
    await shows(page.getByRole("listbox"), "/state");
    expect(await page.getByRole("listbox").innerText()).not.toContain("old.life");
  });

  it("follows a restart of the sidecar to its new port and token", async () => {
    const { mock, page } = await open({ view: "tools" });
    await callTool(page, "conformance-wait", { ms: "1" });
    await shows(newestCall(page), "done");
    await mock.restart();
    await shows(page.getByRole("complementary"), `127.0.0.1:${mock.port}`);
    await callTool(page, "conformance-progress", { steps: "1", intervalMs: "600000" });
    await expect.poll(() => newestCall(page).textContent(), WAIT).toContain('"step": 1');
  });

  it("says why a view is not live, and goes on when the fault ends", async () => {
    const { mock, page } = await open({ view: "state", scenario: { faults: { noSession: true } } });
    await shows(page.getByRole("status"), "Reconnecting");
    await mock.setFaults({});
    await page.getByRole("region", { name: "goal" }).waitFor();
  });

  it("chats over a network that cuts every stream short", async () => {
    const faults = { dropStreamsAfter: 2, dropMidEvent: true, splitCharacters: true, crlf: true, duplicateTurns: true };
    const conversation = { replies: [{ steps: [{ text: "Grüße, 你好 🎉" }] }] };
    const { page } = await open({ view: "chat", scenario: { faults, conversation } });
    await say(page, "Hallo");
    await shows(page.getByRole("main"), "Last run");
    expect(await page.getByRole("log").getByRole("article").allInnerTexts()).toEqual(["Hallo", "Grüße, 你好 🎉"]);
  });

  it("stays small and usable after 10,000 events, and forgets none when another tab opens", async () => {
    const { mock, page } = await open();
    await page.getByRole("listbox").waitFor();
    for (let n = 1; n <= 10_000; n++) {
      mock.pushEvent(`tick.${n}`, { n });
      if (n % 100 === 0) await new Promise(setImmediate);
    }
    await page.getByRole("option", { name: "tick.10000" }).waitFor();
    expect(await elementCount(page)).toBeLessThan(2000);
    const other = await page.context().newPage();
    await other.goto(mock.control.url);
    await other.getByRole("option", { name: "tick.10000" }).waitFor();
    await field(page, "Filter").fill("tick.7777");
    await page.getByRole("option", { name: "tick.7777" }).click();
    await shows(page.getByRole("region", { name: "Detail" }), '"n": 7777');
  });

  it("stays small with 10,000 turns and 5,000 todos", async () => {
    const { page } = await open({ view: "chat", scenario: "huge" });
    await page.getByText("Turn 9999 of").waitFor();
    expect(await elementCount(page)).toBeLessThan(2000);
    await page.getByRole("button", { name: "Show earlier" }).click();
    await page.getByText("Turn 9900 of").waitFor();
    await goTo(page, "State");
    await page.getByText("and 4,900 more todos").waitFor();
    expect(await elementCount(page)).toBeLessThan(2000);
  });

  it("works by keyboard alone", async () => {
    const { mock, page } = await open({ scenario: GUARDED });
    const { keyboard } = page;
    async function tabTo(target, key = "Tab") {
      await target.waitFor();
      const hasFocus = () => target.evaluate((element) => element.matches(":focus-visible"));
      for (let presses = 0; presses < 40 && !(await hasFocus()); presses++) await keyboard.press(key);
      expect(await hasFocus()).toBe(true);
    }
    async function press(target, key = "Tab") {
      await tabTo(target, key);
      await keyboard.press("Enter");
    }
    const link = (name) => page.getByRole("navigation").getByRole("link", { name });
    const options = page.getByRole("listbox").getByRole("option");

    await tabTo(options.first());
    await keyboard.press("ArrowDown");
    await shows(page.getByRole("region", { name: "Detail" }), "history-2");

    await press(link("Tools"), "Shift+Tab");
    await tabTo(field(page, "Filter"));
    await keyboard.type("announce");
    await expect.poll(() => options.count(), WAIT).toBe(1);
    await press(options);
    await tabTo(field(page, "text"));
    await keyboard.type("No mouse\n");
    await press(button(page, "Allow"), "Shift+Tab");
    await shows(newestCall(page), "done");

    await press(link("State"), "Shift+Tab");
    await press(button(page.getByRole("region", { name: "goal" }), "Edit"));
    await tabTo(field(page, "goal as JSON"));
    await keyboard.press("ControlOrMeta+A");
    await keyboard.type("null");
    await keyboard.press("Control+Enter");
    await expect.poll(() => mock.state().goal, WAIT).toBeNull();
    await field(page, "goal as JSON").waitFor({ state: "detached" });

    await press(link("Chat"), "Shift+Tab");
    await tabTo(field(page, "Message"));
    await keyboard.type("Typed\n");
    await shows(page.getByRole("log"), "Typed");

    await press(link("Faults"), "Shift+Tab");
    await tabTo(field(page, "CRLF"));
    await keyboard.press("Space");
    await expect.poll(() => mock.status().faults, WAIT).toEqual({ crlf: true });
  });

  it.each(["light", "dark"])("is legible and fits from 600 px up in every view, in %s", async (colorScheme) => {
    const { mock, page, client } = await open({ colorScheme, clock: "manual", scenario: "showcase" });
    await client.sendMessage("x".repeat(400));
    await mock.advance(600_000);
    await client.invoke("conformance-fail", { message: "x".repeat(400) }).catch(() => {});
    client.invoke("ask-user-question", { questions: [{ question: "Well?" }] }).catch(() => {});
    await button(page, "Answer").waitFor();
    const ready = {
      Traffic: () => page.getByRole("option", { name: "/tools/conformance-fail" }).click(),
      Tools: () => callTool(page, "conformance-denied").then(() => shows(newestCall(page), "failed")),
      State: () => page.getByRole("region", { name: "swarm" }).waitFor(),
      Chat: () => page.getByText("Last run").waitFor(),
      Faults: () => field(page, "CRLF").check(),
    };
    for (const [view, prepare] of Object.entries(ready)) {
      await goTo(page, view);
      await prepare();
      for (const width of [600, 860, 960, 1024]) {
        await page.setViewportSize({ width, height: 720 });
        const sound = { isDark: colorScheme === "dark", faint: [], overflowing: [] };
        expect(await page.evaluate(audit), `${view} at ${width} px`).toEqual(sound);
      }
    }
  });
});

/** Runs in the page. Text is faint below WCAG's 4.5:1, against all the backgrounds that lie under it. */
function audit() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function luminance(colours) {
    for (const colour of colours) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (byte) => (byte <= 10 ? byte / 3294 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }
  const layers = (element) =>
    element ? [...layers(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  function contrast(element) {
    const pair = [luminance(layers(element)) + 0.05, luminance([getComputedStyle(element).color]) + 0.05];
    return Math.max(...pair) / Math.min(...pair);
  }
  const visible = [...document.querySelectorAll("*")].filter((element) => element.checkVisibility());
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const isBox = (element) => element.matches("html, .pane, .toolbar, .sidebar, .prompts, .card");
  const describe = (element) => element.outerHTML.slice(0, 80);
  return {
    isDark: luminance(layers(document.body)) < 0.1,
    faint: visible.filter((element) => hasText(element) && contrast(element) < 4.5).map(describe),
    overflowing: visible.filter((element) => isBox(element) && element.scrollWidth > element.clientWidth).map(describe),
  };
}
