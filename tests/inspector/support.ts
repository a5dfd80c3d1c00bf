import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { createClient } from "../../client/index.ts";
import { startMock } from "../../mock-server/index.ts";
import { launchBrowser } from "../support/browser.ts";

export const WAIT = { timeout: 30_000 };

/** A project with a tool whose every call waits for an approval. */
export const GUARDED = {
  extends: "default",
  tools: { announce: { parameters: { type: "object", properties: { text: { type: "string" } } }, text: "Announced" } },
  permissions: [{ tool: "announce", action: "ask" }],
};

/** Gives a suite its browser. The returned function opens the inspector of a new mock. */
export function useInspector() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  return async ({ view = "traffic", colorScheme = "light", before = (_) => {}, ...mockOptions } = {}) => {
    const mock = await startMock(mockOptions);
    const context = await browser.newContext({ colorScheme, viewport: { width: 1024, height: 720 } });
    const page = await context.newPage();
    // Every test also shows that the page throws nothing and loads nothing from outside.
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error));
    page.on("request", (request) => request.url().startsWith(`${mock.control.origin}/`) || trouble.push(request.url()));
    page.on("console", (message) => /Content Security Policy/i.test(message.text()) && trouble.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      await mock.close();
      expect(trouble).toEqual([]);
    });
    const client = createClient({ url: mock.url });
    await before(client);
    await page.goto(`${mock.control.url}#${view}`);
    await page.getByRole("navigation").waitFor();
    return { mock, page, client };
  };
}

/** Stops a mock, and starts another where the page looks for it. */
export async function startAgain(mock, options, meanwhile = async () => {}) {
  await mock.close();
  await meanwhile();
  const next = await startMock({ controlPort: mock.control.port, token: mock.control.token, ...options });
  onTestFinished(() => next.close());
  return next;
}

export const shows = (locator, text) => expect.poll(() => locator.innerText(), WAIT).toContain(text);
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const field = (scope, name) => scope.getByLabel(name, { exact: true });
export const newestCall = (page) => page.getByRole("region", { name: "Calls" }).getByRole("article").first();

/** Waits until nothing covers or clips an element, at its top or at its bottom. */
export function inSight(locator) {
  function whatHides(element) {
    const { x, width, top, bottom } = element.getBoundingClientRect();
    const isSeen = (y) => element.contains(document.elementFromPoint(x + width / 2, y));
    return isSeen(top + 2) && isSeen(bottom - 2) ? "" : `Hidden: ${element.outerHTML}`;
  }
  return expect.poll(() => locator.evaluate(whatHides), WAIT).toBe("");
}

export async function goTo(page, name) {
  await page.getByRole("navigation").getByRole("link", { name }).click();
  await page.getByRole("heading", { name, level: 1 }).waitFor();
}

export async function callTool(page, name, texts = {}) {
  await page.getByRole("option", { name, exact: true }).click();
  const form = page.getByRole("form", { name: `Call ${name}` });
  for (const [label, text] of Object.entries(texts)) await field(form, label).fill(text);
  await button(form, "Call").click();
}

export async function say(page, text) {
  await field(page, "Message").fill(text);
  await button(page, "Send").click();
}
