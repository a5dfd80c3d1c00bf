import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { toHtml } from "../../harness/report/index.ts";
import { launchBrowser, noBrowser } from "../support/browser.ts";
import { FAILURE, HOSTILE, MIXED, reportFullOf } from "./samples.ts";

describe.skipIf(noBrowser)("the HTML report", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  async function open(report, options) {
    const page = await browser.newPage(options);
    await page.setContent(toHtml(report));
    return page;
  }
  const shownIds = (page) => page.locator(".id:visible").allTextContents();

  test("opens on the verdict, the coverage and each cause, also without scripts", async () => {
    const page = await open(MIXED, { javaScriptEnabled: false });
    const text = await page.innerText("body");
    expect(await page.textContent("h1")).toBe("fails");
    for (const part of ["0 of 2 ran", "Authorization: Bearer TOKEN", FAILURE.actual, "> GET /health", FAILURE.repeat]) {
      expect(text).toContain(part);
    }
  });

  test("filters by result and by words", async () => {
    const page = await open(MIXED);
    await page.click("label.fail");
    expect(await shownIds(page)).toEqual(["auth.bearer", "a.follows"]);
    await page.getByRole("searchbox").fill("403 UNAUTHORIZED");
    expect(await shownIds(page)).toEqual(["auth.bearer"]);
    await page.getByRole("searchbox").fill("lifecycle");
    expect(await page.getByText("No check matches.").isVisible()).toBe(true);
  });

  test("follows a link to a check that the filter hides", async () => {
    const page = await open(MIXED);
    await page.getByRole("searchbox").fill("unauthorized");
    await page.getByRole("link", { name: "a.follows" }).click();
    expect(await page.getByRole("link", { name: "auth.bearer" }).isVisible()).toBe(true);
  });

  test("keeps hostile text as text, inside a narrow window", async () => {
    const tags = (page) => page.locator("*").evaluateAll((all) => all.map((element) => element.tagName));
    const page = await open(reportFullOf(HOSTILE), { viewport: { width: 400, height: 800 } });
    expect(await tags(page)).toEqual(await tags(await open(reportFullOf("tame"))));
    expect(await page.innerText("body")).toContain("<script>window.hacked = 1</script>");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(400);
  });
});
