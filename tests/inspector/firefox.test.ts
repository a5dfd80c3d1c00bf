import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { toHtml } from "../../harness/report/index.ts";
import { startMock } from "../../mock-server/index.ts";
import { MIXED } from "../reports/samples.ts";
import { scratchFolder } from "../support/cli.ts";
import { launchFirefox, noFirefox } from "../support/firefox.ts";
import { GUARDED, WAIT } from "./support.ts";

describe.skipIf(noFirefox)("in Firefox", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchFirefox();
  });
  afterAll(() => browser?.close());

  async function open(url) {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    const textIn = (selector) => page.$$eval(selector, (all) => all.map((element) => element.textContent).join());
    return {
      page,
      click: (selector, text = "") => page.locator(text ? `${selector}::-p-text(${text})` : selector).click(),
      shows: (selector, text) => expect.poll(() => textIn(selector), WAIT).toContain(text),
    };
  }

  it("the inspector calls a tool, approves it, shows the traffic, edits the state, chats and sets a fault", async () => {
    const mock = await startMock({ scenario: GUARDED });
    onTestFinished(() => mock.close());
    const { page, click, shows } = await open(mock.control.url);

    await click("a[href='#tools']");
    await click("[role=option] ", "announce");
    await click(".workbench textarea");
    await page.keyboard.type("Hello\n");
    await page.locator(".prompt .primary").wait();
    await page.focus(".prompt .primary");
    await page.keyboard.press("Enter");
    await shows(".calls", "Announced");

    await click("a[href='#traffic']");
    await click("[role=option] ", "/tools/announce");
    await shows(".detail", '"text": "Hello"');
    const topOfPicked = () => page.$eval("[aria-selected=true]", (row) => row.getBoundingClientRect().top);
    const top = await topOfPicked();
    mock.pushEvent("newer");
    await shows(".entries footer", "newer");
    expect(await topOfPicked()).toBe(top);

    await click("a[href='#state']");
    await click("[aria-label=approvalMode] button");
    await page.locator("[aria-label=approvalMode] textarea").fill('"plan"');
    await click("[aria-label=approvalMode] .primary");
    await expect.poll(() => mock.state().approvalMode, WAIT).toBe("plan");

    await click("a[href='#chat']");
    await shows("[role=log]", "offline");
    await page.keyboard.type("From Firefox\n");
    await shows(".turn.user", "From Firefox");

    await click("a[href='#faults']");
    await click("#crlf");
    await expect.poll(() => mock.status().faults, WAIT).toEqual({ crlf: true });
  });

  it("the HTML report opens from a file, and filters", async () => {
    const file = join(scratchFolder(), "report.html");
    writeFileSync(file, toHtml(MIXED));
    const { page, click } = await open(pathToFileURL(file).href);
    await click("label.fail");
    const shown = await page.$$eval(".check:not([hidden])", (checks) => checks.map(({ id }) => id));
    expect(shown).toEqual(["auth.bearer", "a.follows"]);
  });
});
