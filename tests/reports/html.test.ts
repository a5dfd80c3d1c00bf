import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { toHtml } from "../../harness/report/index.ts";
import { launchBrowser, noBrowser } from "../support/browser.ts";
import { scratchFolder } from "../support/cli.ts";
import { check, FAILURE, HOSTILE, MIXED, report, reportFullOf } from "./samples.ts";

describe.skipIf(noBrowser)("the HTML report", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  /** From a file, as a person opens it. */
  async function open(report, { hash = "", ...options } = {}) {
    const file = join(scratchFolder(), "my report.html");
    writeFileSync(file, toHtml(report));
    const page = await browser.newPage(options);
    onTestFinished(() => page.close());
    await page.goto(pathToFileURL(file) + hash);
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

  test("counts the warnings that fail a strict run among the failures", async () => {
    const warnings = [check("a.warns", "warn"), check("a.known", "warn", { baseline: { state: "known" } })];
    for (const failures of [[], [FAILURE]]) {
      const page = await open(report([...failures, ...warnings], { strict: true }));
      await page.getByText(`${failures.length + 1} failed under --strict`).click();
      expect(await shownIds(page)).toEqual([...failures.map(({ id }) => id), "a.warns"]);
    }
  });

  test("copies the repeat command, and says when it needs a variable", async () => {
    const repeats = [
      "ucl-conformance /app/.workflow/gui.json",
      'ucl-conformance --start "serve $UCL_TOKEN"',
      'ucl-conformance --probe "$UCL_PROBE"',
    ];
    const page = await open(report([FAILURE, ...repeats.map((repeat, n) => check(`a.${n}`, "fail", { repeat }))]));
    const noted = page.locator(".check", { hasText: "Set UCL_TOKEN" }).locator(".id");
    expect(await noted.allTextContents()).toEqual([FAILURE.id, "a.1"]);
    expect(await page.locator(".check", { hasText: "Set UCL_PROBE" }).locator(".id").allTextContents()).toEqual([
      "a.2",
    ]);
    await page.getByRole("button", { name: "Copy" }).first().click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    await page.getByRole("searchbox").press("ControlOrMeta+V");
    expect(await page.getByRole("searchbox").inputValue()).toBe(FAILURE.repeat);
  });

  test("shows a screenshot, and nothing that only claims to be one", async () => {
    const small = await open(MIXED, { viewport: { width: 40, height: 30 } });
    const screenshots = [(await small.screenshot()).toString("base64"), HOSTILE];
    const page = await open(report(screenshots.map((screenshot, n) => check(`a.${n}`, "fail", { screenshot }))));
    expect(await page.locator("img").evaluateAll((all) => all.map((image) => image.naturalWidth))).toEqual([40]);
  });

  test("shows where and how often a check failed, and why a run could not test", async () => {
    const more = { breaches: [{ scope: "GET /tools", message: "No token" }], repeats: { runs: 5, failures: 2 } };
    const failed = await open(report([{ ...FAILURE, ...more }]));
    for (const part of ["GET /tools", "2 of 5"]) expect(await failed.innerText("main")).toContain(part);
    const untested = await open(report([], { error: { message: "<Nothing> answers.", hint: "Start it." } }));
    expect(await untested.innerText("header")).toMatch(/<Nothing> answers\.\s+Start it/);
    expect(await untested.getByRole("searchbox").count()).toBe(0);
  });

  test("opens the check that its address names", async () => {
    const page = await open(MIXED, { hash: "#a.known" });
    expect(await page.getByText("after the rewrite").isVisible()).toBe(true);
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
